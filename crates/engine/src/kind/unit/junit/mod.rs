//! Starts `harness/`, the Java module that lists, compiles and runs JUnit tests.
//!
//! The module and the assignment's jars are one program, which is built once. Sources and classes
//! only pass through its working folder, so the program's own folder holds no test.

use std::fs;
use std::path::PathBuf;

use judge_languages::unit::jars;
use judge_languages::{BuildError, Layout};
use judge_model::{
    Assignment, Data, Digest, Error, Explain, Key, Limits, Result, Source, SourceFile, Task, code,
    text,
};
use serde::{Deserialize, Serialize};

use crate::build::from_layout;
use crate::engine::Engine;
use crate::execute::{Call, execute};
use crate::run::{Program, literal, missing_layer};
use judge_store::file_stamp;

macro_rules! module {
    ($($name:literal)*) => {
        &[$((concat!($name, ".java"), include_str!(concat!("harness/", $name, ".java")))),*]
    };
}

const MODULE: &[(&str, &str)] = module!(
    "module-info" "judge/hooks/Hooks"
    "judge/build/Builder" "judge/build/ClassFile" "judge/build/Compilation" "judge/build/Names"
    "judge/build/Plan" "judge/build/Pruner" "judge/build/Refusal" "judge/build/ShortCuts"
    "judge/build/Source" "judge/build/Unit"
    "judge/list/Calls" "judge/list/Discovery" "judge/list/Json" "judge/list/Lister" "judge/list/Marks"
    "judge/list/Places" "judge/list/Roles" "judge/list/Survey" "judge/list/Visible"
    "judge/run/Bundle" "judge/run/Channel" "judge/run/Failure" "judge/run/Loader"
    "judge/run/Runner" "judge/run/Suite"
);
const READS_LIBRARIES: [&str; 2] = ["--add-reads", "judge.harness=ALL-UNNAMED"];
const RUNNER: &str = "judge.run.Runner";
/// The file in which each of the module's tools leaves what it made.
const ANSWER: &str = "judge-answer";
/// The exit code with which a tool has printed why the files cannot be used.
const REFUSED: i32 = 3;
const MAX_REFUSAL_BYTES: u64 = 16 << 10;

/// An assignment's `setup` for JUnit.
#[derive(Default, Serialize, Deserialize)]
pub struct JunitSetup {
    system_jars: Vec<String>,
    /// Whether a library needs `sun.misc.Unsafe`, as Mockito does.
    needs_unsafe: bool,
    /// The folders in which the tests find resources.
    pub resources: Vec<String>,
    /// What `Plan.java` reads.
    pub plan: String,
}

impl JunitSetup {
    /// Chooses the libraries for the teacher's files and solution.
    pub fn new(files: &[SourceFile], solution: &[SourceFile]) -> Result<Self> {
        let all = || files.iter().chain(solution);
        let needs_unsafe = all().filter(|file| file.extension() == "java").any(|file| {
            let code = code::bare(&file.contents);
            ["org.mockito.", "org.easymock.", "com.google.gson."].iter().any(|it| code.contains(it))
        });
        Ok(Self { system_jars: jars::needed(all())?, needs_unsafe, ..Self::default() })
    }

    fn of(assignment: &Assignment) -> Result<Self> {
        serde_json::from_str(&assignment.setup).cannot("read the assignment's set-up")
    }
}

/// The module, built and ready to start at any of its classes.
struct Harness {
    program: Program,
    setup: JunitSetup,
}

impl Harness {
    async fn new(engine: &Engine, assignment: &Assignment) -> Result<Self> {
        let setup = JunitSetup::of(assignment)?;
        let system = setup.system_jars.iter().map(|name| jars::installed(name));
        let system = system.collect::<Result<Vec<_>>>()?;
        let own = assignment.files.iter().filter(|file| file.extension() == "jar").enumerate();
        let own =
            Vec::from_iter(own.map(|(index, jar)| SourceFile {
                path: format!("lib-{index}.jar"),
                ..jar.clone()
            }));
        let class_path = |folder: &str| {
            let own = own.iter().map(|jar| format!("{folder}/{}", jar.path));
            let system = system.iter().map(|jar| jar.to_string_lossy().into_owned());
            let (first, rest): (Vec<_>, Vec<_>) =
                system.partition(|jar| text::stem(text::leaf(jar)) == jars::FIRST);
            Vec::from_iter(first.into_iter().chain(own).chain(rest)).join(":")
        };

        let sources = MODULE.iter().map(|(path, text)| SourceFile::new(*path, *text));
        let source = Source::new("the JUnit harness", sources.chain(own.clone()).collect());
        let java = engine.languages().named("java");
        let layout = Layout {
            language: Some(java.ok_or_else(|| Error::judge("no language is called java"))?.clone()),
            files: source.files.clone(),
            main: format!("{}.java", RUNNER.replace('.', "/")),
            units: MODULE.iter().map(|(path, _)| (*path).to_owned()).collect(),
            class: Some(RUNNER.to_owned()),
            flags: ["-cp", &class_path(".")]
                .into_iter()
                .chain(READS_LIBRARIES)
                .map(str::to_owned)
                .collect(),
            is_submission: true,
            ..Layout::default()
        };
        let built = from_layout(engine, &source, layout, &Limits::default(), false).await;
        let mut program = built.map_err(|error| match error {
            BuildError::Compile(error) => Error::judge(format!(
                "JUnit tests need Java 11 and JUnit 5.7 or later, with all of JUnit's jars of one version:\n{}",
                error.output
            )),
            BuildError::Unavailable(error) | BuildError::Failed(error) => error,
        })?;

        let end = program.command.iter().position(|word| word == "-cp");
        program.command.truncate(end.ok_or_else(|| Error::judge("Java's `run` has no -cp"))?);
        let class_path = class_path("{program}");
        let words =
            ["-ea", "-cp", &class_path, "-p", "{program}"].into_iter().chain(READS_LIBRARIES);
        program.command.extend(words.map(str::to_owned));
        if setup.needs_unsafe {
            program.command.push("--add-modules=jdk.unsupported".to_owned());
        }
        let stamps = Vec::from_iter(system.iter().map(|jar| file_stamp(jar)));
        program.digest = Key::new("junit").add(program.digest).add_value(stamps).finish();
        (program.links, program.copies) = (Vec::new(), Vec::new());
        Ok(Self { program, setup })
    }

    /// What the tool answers for the files, from the cache if it has answered before.
    async fn ask(
        &mut self,
        engine: &Engine,
        tool: &str,
        flags: &[String],
        limits: &Limits,
        files: Vec<SourceFile>,
    ) -> Result<Vec<u8>, BuildError> {
        let mut key = Key::new(tool);
        key.add(self.program.digest).add_value(flags).add(Source::new("", files.clone()).digest());
        let words = self.program.command.len();
        let start = ["-XX:TieredStopAtLevel=1", "-m", &format!("judge.harness/{tool}")];
        self.program.command.extend(start.map(str::to_owned));
        let call = Call {
            args: flags.to_vec(),
            files: files.into_iter().map(|file| (file.path, Data::Bytes(file.contents))).collect(),
            time: limits.compilation_time,
            memory_mib: limits.compilation_memory_mib,
            collect_files: true,
            ..Call::default()
        };
        let make = |folder| answer_into(folder, engine, &self.program, call);
        let stored = engine.store().get_or_make("programs", key.finish(), make).await;
        self.program.command.truncate(words);
        let stored = stored?;
        match fs::read_to_string(stored.path().join("refusal")) {
            Ok(refusal) => Err(BuildError::compile(refusal)),
            Err(_) => Ok(fs::read(stored.path().join(ANSWER)).cannot("read from the cache")?),
        }
    }
}

async fn answer_into(
    folder: PathBuf,
    engine: &Engine,
    tool: &Program,
    call: Call,
) -> Result<(), BuildError> {
    let run = execute(engine, tool, call).await?;
    let answer = run.files.iter().find(|(path, _)| path == ANSWER);
    let (name, contents) = match (run.code, answer, run.fault) {
        (Some(0), Some((_, answer)), _) => (ANSWER, answer.head(u64::MAX)?),
        (Some(REFUSED), ..) => {
            ("refusal", text::printable(run.stdout.head(MAX_REFUSAL_BYTES)?).into_bytes())
        }
        (None, _, Some((_, cause))) => {
            return Err(BuildError::compile(format!("the compiler {cause}")));
        }
        _ => {
            let cause = text::one_line(&run.stderr, 400);
            return Err(Error::judge(format!("the JUnit harness failed: {cause}")).into());
        }
    };
    Ok(fs::write(folder.join(name), contents).cannot("write to the cache")?)
}

fn sources_in(folder: &str, files: &[SourceFile]) -> impl Iterator<Item = SourceFile> {
    let sources = files.iter().filter(|file| file.extension() == "java");
    sources.map(move |file| SourceFile { path: format!("{folder}/{}", file.path), ..file.clone() })
}

fn data_of(files: &[SourceFile]) -> impl Iterator<Item = SourceFile> {
    files.iter().filter(|file| !matches!(file.extension(), "java" | "jar")).cloned()
}

/// `own` is the submission's layout, and `tests` the teacher's files.
pub(super) async fn build(
    engine: &Engine,
    task: &Task,
    assignment: &Assignment,
    own: &Layout,
    tests: &[SourceFile],
) -> Result<Program, BuildError> {
    let mut harness = Harness::new(engine, assignment).await?;
    let mut files = vec![SourceFile::new("judge-plan", harness.setup.plan.as_str())];
    files.extend(sources_in("judge-teacher", tests).chain(sources_in("judge-student", &own.files)));
    let classes =
        harness.ask(engine, "judge.build.Builder", &own.flags, &task.limits, files).await?;

    let Harness { mut program, setup } = harness;
    program.command.extend(["-m".to_owned(), format!("judge.harness/{RUNNER}")]);
    program.command.extend(setup.resources.iter().map(|folder| literal(folder)));
    program.copies = vec![SourceFile::new(ANSWER, classes)];
    program.copies.extend(data_of(tests).chain(data_of(&own.files)));
    let contents = Source::new("", program.copies.clone()).digest();
    program.digest = Key::new("junit program").add(program.digest).add(contents).finish();
    program.source_names = own.files.iter().map(|file| file.path.clone()).collect();
    program.missing_layer = missing_layer(&own.files, engine.sandbox());
    Ok(program)
}

pub(super) async fn key_of(engine: &Engine, assignment: &Assignment) -> Option<Digest> {
    Some(Harness::new(engine, assignment).await.ok()?.program.digest)
}

/// Has a class of `judge.list` study an assignment's files, with `students` in the place of a
/// submission and with `notes` as files of lines. Gives the JSON that it writes, or why it refuses.
pub async fn study_junit_tests(
    engine: &Engine,
    task: &Task,
    assignment: &Assignment,
    class: &str,
    students: &[SourceFile],
    notes: &[(&str, Vec<String>)],
) -> Result<Result<Vec<u8>, String>> {
    let mut files = Vec::from_iter(data_of(&assignment.files));
    files.extend(sources_in("judge-teacher", &assignment.files));
    files.extend(sources_in("judge-student", students));
    files.extend(notes.iter().map(|(name, lines)| SourceFile::new(*name, lines.join("\n"))));
    let mut harness = Harness::new(engine, assignment).await?;
    let tool = format!("judge.list.{class}");
    match harness.ask(engine, &tool, &task.build.flags, &task.limits, files).await {
        Ok(answer) => Ok(Ok(answer)),
        Err(BuildError::Compile(refusal)) => Ok(Err(refusal.output)),
        Err(BuildError::Unavailable(error) | BuildError::Failed(error)) => Err(error),
    }
}
