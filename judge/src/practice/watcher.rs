//! Waits until a file that matters is saved.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use judge_model::{Explain, Result, ignored_files};
use notify::event::{AccessKind, AccessMode, CreateKind, ModifyKind, RemoveKind};
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

/// An editor saves in several steps, and a test is two files.
const SETTLING: Duration = Duration::from_millis(10);
const MAX_DEPTH: usize = 8;

/// Watches folders and not files, since many editors save by putting a new file in the old one's place.
pub(crate) struct Watcher {
    watcher: RecommendedWatcher,
    events: UnboundedReceiver<Event>,
    folders: HashSet<PathBuf>,
    files: HashSet<PathBuf>,
    /// Each with whether a file in it matters, by its path from there.
    trees: HashMap<PathBuf, fn(&str) -> bool>,
}

impl Watcher {
    pub(crate) fn new() -> Result<Self> {
        let (sender, events) = unbounded_channel();
        let pass_on = move |event: notify::Result<Event>| {
            if let Ok(event) = event
                && is_save(&event)
            {
                // The receiver is gone only when the command ends.
                let _ = sender.send(event);
            }
        };
        let watcher = notify::recommended_watcher(pass_on).cannot("watch files")?;
        Ok(Self {
            watcher,
            events,
            folders: HashSet::new(),
            files: HashSet::new(),
            trees: HashMap::new(),
        })
    }

    /// Neither it nor its folder need exist yet. A link is watched together with what it leads to.
    pub(crate) fn add_file(&mut self, file: &Path) -> Result<()> {
        let file = std::path::absolute(file).at(file)?;
        let nearest = file
            .ancestors()
            .find_map(|it| Some(it.parent()?.canonicalize().ok()?.join(it.file_name()?)));
        for place in nearest.into_iter().chain(file.canonicalize()) {
            self.add_folder(place.parent().unwrap_or(&place))?;
            self.files.insert(place);
        }
        Ok(())
    }

    /// Watches the files that the folder holds now, which a tree would pass over if they are hidden.
    pub(crate) fn add_hidden_files(&mut self, folder: &Path) -> Result<()> {
        fs::read_dir(folder)
            .at(folder)?
            .flatten()
            .try_for_each(|entry| self.add_file(&entry.path()))
    }

    pub(crate) fn add_tree(&mut self, top: &Path, matters: fn(&str) -> bool) -> Result<()> {
        let top = top.canonicalize().at(top)?;
        let mut level = vec![top.clone()];
        for _ in 0..MAX_DEPTH {
            level.iter().try_for_each(|folder| self.add_folder(folder))?;
            let entries = level.iter().flat_map(fs::read_dir).flatten().flatten();
            let folders = entries.filter(|entry| entry.file_type().is_ok_and(|it| it.is_dir()));
            level = folders
                .filter(|entry| !is_ignored(&entry.file_name()))
                .map(|entry| entry.path())
                .collect();
        }
        self.trees.insert(top, matters);
        Ok(())
    }

    fn add_folder(&mut self, folder: &Path) -> Result<()> {
        match self.watcher.watch(folder, RecursiveMode::NonRecursive) {
            Ok(()) => {
                self.folders.insert(folder.to_owned());
            }
            Err(error) if matches!(error.kind, notify::ErrorKind::MaxFilesWatch) => {
                return Err("too many folders to watch; raise fs.inotify.max_user_watches")
                    .at(folder);
            }
            // It went away, or cannot be read, which the run will say if it matters.
            Err(_) => {}
        }
        Ok(())
    }

    pub(crate) async fn next_save(&mut self) -> Result<()> {
        loop {
            let event =
                self.events.recv().await.ok_or("the watcher ended").cannot("watch files")?;
            let was_folder = event.kind == EventKind::Remove(RemoveKind::Folder);
            let matters = |path: &PathBuf| self.matters(path, was_folder || path.is_dir());
            if event.need_rescan() || event.paths.iter().any(matters) {
                tokio::time::sleep(SETTLING).await;
                while self.events.try_recv().is_ok() {}
                return Ok(());
            }
        }
    }

    fn matters(&self, path: &Path, is_folder: bool) -> bool {
        let mut trees = self.trees.iter();
        let is_in_tree = trees.any(|(top, matters)| {
            let rest = path.strip_prefix(top).ok().filter(|rest| !rest.iter().any(is_ignored));
            rest.is_some_and(|rest| is_folder || matters(&rest.to_string_lossy()))
        });
        is_in_tree || self.files.contains(path) || self.folders.contains(path)
    }
}

fn is_save(event: &Event) -> bool {
    match event.kind {
        EventKind::Access(AccessKind::Close(AccessMode::Write))
        | EventKind::Modify(ModifyKind::Name(_))
        | EventKind::Remove(_)
        | EventKind::Create(CreateKind::Folder) => true,
        // A new file is not whole until it is closed, but a link is.
        EventKind::Create(_) => event.paths.iter().any(|path| path.is_symlink()),
        _ => event.need_rescan(),
    }
}

fn is_ignored(name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    ignored_files::is_hidden_or_ignored(&name) || ignored_files::is_tool_folder(&name)
}
