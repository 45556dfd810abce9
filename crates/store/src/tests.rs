use std::fs;
use std::sync::atomic::{AtomicU32, Ordering};

use futures_util::future::join_all;

use super::*;

fn key(number: u32) -> Digest {
    Digest::of(&number.to_le_bytes())
}

/// Stores that share a folder stand for processes: they share no memory, lock or descriptor.
fn open(folder: &tempfile::TempDir, max_mib: u64) -> Store {
    Store::open(Some(folder.path()), max_mib).unwrap()
}

fn make(store: &Store, number: u32, bytes: usize) -> Stored {
    let fill = |folder: &Path| fs::write(folder.join("file"), vec![1; bytes]).map_err(Error::judge);
    store.get_or_make_now("things", key(number), fill).unwrap()
}

#[tokio::test]
async fn what_many_ask_for_at_once_is_made_once() {
    let (folder, made) = (tempfile::tempdir().unwrap(), &AtomicU32::new(0));
    let stores = [open(&folder, 9), open(&folder, 9)];
    let fill = |folder: PathBuf| async move {
        tokio::time::sleep(LOOK_EVERY * 4).await;
        // The first maker fails, and leaves half of its work.
        let round = made.fetch_add(1, Ordering::Relaxed);
        fs::write(folder.join(round.to_string()), "").unwrap();
        if round == 0 { Err(Error::judge("no")) } else { Ok(()) }
    };
    let asked =
        join_all((0..8).map(|asker| stores[asker % 2].get_or_make("things", key(1), fill))).await;
    let files = |stored: &Stored| fs::read_dir(stored.path()).unwrap().count();
    assert_eq!(Vec::from_iter(asked.iter().flatten().map(files)), [1; 7]);
    assert_eq!(made.load(Ordering::Relaxed), 2);
}

#[tokio::test]
async fn a_maker_that_is_dropped_or_killed_leaves_nothing_behind() {
    let folder = tempfile::tempdir().unwrap();
    let store = open(&folder, 9);
    let mut draft = PathBuf::new();
    let hang = |folder| {
        draft = folder;
        std::future::pending::<Result<()>>()
    };
    assert!(
        tokio::time::timeout(LOOK_EVERY, store.get_or_make("things", key(1), hang)).await.is_err()
    );
    assert!(!draft.exists());
    fs::create_dir_all(draft.join("half")).unwrap();
    assert_eq!(fs::read_dir(make(&store, 1, 1).path()).unwrap().count(), 1);
}

#[test]
fn a_damaged_entry_is_made_again_and_a_touched_one_is_not() {
    let folder = tempfile::tempdir().unwrap();
    let store = open(&folder, 9);
    let file = make(&store, 1, 10).path().join("file");
    let damages: [fn(&Path) -> std::io::Result<()>; 4] = [
        |file| fs::write(file, [1; 5]),
        |file| fs::write(file, [0; 10]),
        |file| fs::remove_file(file),
        |file| fs::write(file.ancestors().nth(2).unwrap().join("seal"), ""),
    ];
    for damage in damages {
        // Longer than a tick of the clock that dates files.
        std::thread::sleep(Duration::from_millis(20));
        damage(&file).unwrap();
        assert_eq!(fs::read(make(&store, 1, 10).path().join("file")).unwrap(), [1; 10]);
    }
    fs::write(&file, [1; 10]).and_then(|()| fs::write(file.with_file_name("more"), "")).unwrap();
    assert_eq!(fs::read(make(&store, 1, 99).path().join("file")).unwrap(), [1; 10]);
}

#[test]
fn it_stays_under_its_cap_and_spares_what_anyone_holds() {
    let folder = tempfile::tempdir().unwrap();
    let (store, other) = (open(&folder, 2), open(&folder, 2));
    let held = [make(&store, 0, 100_000), make(&other, 1, 100_000)];
    let unheld = make(&other, 2, 100_000).path().to_owned();
    for number in 3..100 {
        assert!(make(&store, number, 100_000).path().join("file").exists());
        assert!(store.size() < (2 << 20) + (64 << 10), "{} after {number}", store.size());
    }
    assert!(held.iter().all(|stored| stored.path().join("file").exists()) && !unheld.exists());
    assert!(store.size() > 1 << 20);
}

#[test]
fn what_was_spared_goes_once_it_is_free() {
    let folder = tempfile::tempdir().unwrap();
    let store = open(&folder, 1);
    let scope = store.scoped();
    let paths = [1, 2, 3].map(|number| scope.keep(make(&scope, number, 1 << 20)));
    assert!(store.clean() == 0 && paths.iter().all(|path| path.exists()));
    drop((make(&store, 4, 1 << 20), scope));
    store.tidy();
    assert!(store.size() < 1 << 20);
}

#[test]
fn threads_that_make_and_evict_at_once_never_lose_what_they_hold() {
    let folder = tempfile::tempdir().unwrap();
    std::thread::scope(|scope| {
        for thread in 0..4 {
            let store = open(&folder, 0);
            scope.spawn(move || {
                for round in 0..100 {
                    let stored = make(&store, (round + thread) % 5, 10);
                    store.clean();
                    assert_eq!(fs::read(stored.path().join("file")).unwrap().len(), 10);
                }
            });
        }
    });
}

#[tokio::test]
async fn a_memo_keeps_only_what_is_sure() {
    let folder = tempfile::tempdir().unwrap();
    for (fresh, expected) in [(1, [1, 1]), (2, [1, 2])] {
        let memo = open(&folder, 9).memo(key(0));
        let sure = memo.recall(key(1), async || Ok(fresh)).await.unwrap();
        let unsure = memo.recall_if(key(2), async || Ok(fresh), |_| false).await.unwrap();
        assert_eq!(([sure, unsure], memo.is_old(key(1))), (expected, fresh == 2));
    }
}

#[test]
fn damage_to_an_entry_in_use_is_noticed_and_a_touch_is_not() {
    let folder = tempfile::tempdir().unwrap();
    let store = open(&folder, 9);
    let stored = make(&store, 1, 10);
    let file = stored.path().join("file");
    let check =
        |file: &Path| store.check_test(&Test::new("", Data::empty(), Data::File(file.into())));
    for (contents, is_whole) in [([1; 10], true), ([0; 10], false), ([1; 10], true)] {
        std::thread::sleep(Duration::from_millis(20));
        fs::write(&file, contents).unwrap();
        assert_eq!(check(&file).is_ok(), is_whole);
        assert_eq!(stored.check().is_ok(), is_whole);
    }
    fs::remove_file(&file).unwrap();
    assert!(check(&file).is_err());
    assert!(check(Path::new("/a/file/of/the/user")).is_ok());
}

#[test]
fn it_outlives_the_deletion_of_its_folder_and_keeps_its_pins() {
    let folder = tempfile::tempdir().unwrap();
    let store = open(&folder, 9);
    let held = make(&store, 1, 10);
    fs::remove_dir_all(folder.path()).unwrap();
    let unheld = make(&store, 2, 10).path().to_owned();
    assert!(held.check().is_err());
    drop(make(&store, 1, 10));
    open(&folder, 9).clean();
    assert!(held.check().is_ok() && !unheld.exists());
}
