//! Wraps programs that speak testlib's or CMS's protocol in `build` and `run` scripts that speak ICPC's.

use judge_engine::Engine;
use judge_model::scoring::Style;
use judge_model::text::{leaf, shell_word, stem};
use judge_model::{Error, Protocol, Result, Source, SourceFile, is_header};

use judge_formats::Problem;

const BUILD_HEADER: &str = "#!/bin/sh\n# Builds the testlib programs that `run` calls.\nset -e\n";

pub(super) fn input_validator(engine: &Engine, validator: &Source) -> Result<Source> {
    let run = include_str!("input_validator.sh");
    wrap(engine, stem(leaf(&validator.name)), run, [("validator", validator)])
}

pub(super) fn output_validator(engine: &Engine, problem: &Problem) -> Result<Source> {
    let interactor =
        problem.task.interactor().into_iter().map(|helper| ("interactor", &helper.source));
    let checker = problem.task.checkers.iter().map(|helper| ("checker", &helper.source));
    let run = include_str!("output_validator.sh");
    let mut wrapped = wrap(engine, "testlib", run, interactor.chain(checker))?;
    if problem.task.referees().any(|helper| helper.protocol == Protocol::Cms) {
        wrapped.overwrite(SourceFile::new(
            "cms",
            "Tells `run` that the programs speak CMS's protocol.\n",
        ));
    }
    if problem.task.scoring.is_some() {
        wrapped.overwrite(SourceFile::new("scored", "Tells `run` that the problem has scores.\n"));
    }
    if problem.task.scoring.as_ref().is_some_and(|scoring| scoring.style == Style::Strict) {
        let why = "Tells `run` to pass on a checker's points as they are.\n";
        wrapped.overwrite(SourceFile::new("own-points", why));
    }
    Ok(wrapped)
}

/// One folder, whose `build` leaves an executable `testlib-ROLE` for each program.
fn wrap<'a>(
    engine: &Engine,
    name: &str,
    run: &str,
    programs: impl IntoIterator<Item = (&'a str, &'a Source)>,
) -> Result<Source> {
    let mut wrapped = Source::new(name, vec![script("run", run)]);
    let mut build = BUILD_HEADER.to_owned();
    for (role, source) in programs {
        for file in &source.files {
            let clashes =
                |other: &SourceFile| other.path == file.path && other.contents != file.contents;
            if file.path == "build" || wrapped.files.iter().any(clashes) {
                let cause =
                    format!("its file {} clashes with another of the pack's {role}", file.path);
                return Err(Error::at(&source.name, cause));
            }
            wrapped.overwrite(file.clone());
        }
        let program = format!("testlib-{role}");
        let (compile, launch) = recipe(engine, source, &program)?;
        build.extend(compile.map(|command| command + "\n"));
        let launcher = |command| {
            script(&program, &format!("#!/bin/sh\nhere=$(dirname \"$0\")\nexec {command} \"$@\"\n"))
        };
        wrapped.files.extend(launch.map(launcher));
    }
    wrapped.files.push(script("build", &build));
    Ok(wrapped)
}

/// The command that builds the source, and the one that starts it unless that builds `program` itself.
fn recipe(
    engine: &Engine,
    source: &Source,
    program: &str,
) -> Result<(Option<String>, Option<String>)> {
    let languages = engine.languages();
    let language = languages.id_of(source)?;
    let standard = source.language.as_ref().and_then(|name| languages.named(name)?.standard(name));
    let standard = shell_word(standard.map_or("-std=gnu++2a", String::as_str));
    let main = source.files.iter().find(|file| !is_header(file.path.as_ref()));
    let main = main.map_or("", |file| &file.path);
    let (file, class) = (shell_word(&format!("./{main}")), shell_word(stem(main)));
    let native = |command: String| (Some(command), None);
    Ok(match language {
        "c" => native(format!("cc -O2 -DONLINE_JUDGE -I. -o {program} {file} -lm")),
        "cpp" => native(format!("c++ -O2 {standard} -DONLINE_JUDGE -I. -o {program} {file}")),
        "rust" => native(format!("rustc --edition 2021 -O -o {program} {file}")),
        "java" => (
            Some(format!("javac -encoding UTF-8 {file}")),
            Some(format!("java -cp \"$here\" {class}")),
        ),
        "python" | "pypy" => (None, Some(format!("python3 \"$here\"/{}", shell_word(main)))),
        "shell" => (None, Some(format!("bash \"$here\"/{}", shell_word(main)))),
        other => {
            let cause = format!(
                "a testlib program in {other} cannot be adapted; use C, C++, Rust, Java, Python 3 or the shell"
            );
            return Err(Error::at(&source.name, cause));
        }
    })
}

fn script(path: &str, text: &str) -> SourceFile {
    SourceFile { executable: true, ..SourceFile::new(path, text) }
}
