//! Which files are the program, as tables. A file is written `PATH=TEXT`, and the problem is `sum`.

use judge_model::{Kind, Source, SourceFile, Task};

use judge_model::{Assignment, Framework};

use super::{Doubt, resolve};
use crate::{Languages, Layout};

const MAIN_C: &str = "main.c=int main() {}";

fn files(written: &[&str]) -> Vec<SourceFile> {
    let file = |written: &&str| {
        let (path, text) = written.split_once('=').unwrap();
        SourceFile::new(path, text.replace("ELF", "\x7fELF\0"))
    };
    written.iter().map(file).collect()
}

fn built_in() -> Languages {
    Languages::load(None, false, false).unwrap()
}

fn task_with(language: &str, included: &[&str]) -> Task {
    let mut task = Task::new("sum", Vec::new());
    task.build.includes.insert(language.to_owned(), files(included));
    task
}

/// The language and the sources; then after `?` each file in doubt, after `|` each candidate, and
/// after `-` each stale file.
fn summary(languages: &Languages, task: &Task, written: &[&str]) -> String {
    let project = resolve(languages, &Source::new("s", files(written)), Some(task)).unwrap();
    let language = project.language.map_or("scripts", |language| &language.id);
    let mut summary = format!("{language}: {}", project.sources.join(" "));
    for doubt in &project.doubts {
        summary += &match doubt {
            Doubt::LeftOut { files, .. } => format!(" ?{}", files.join(" ?")),
            Doubt::Module { others, .. } => format!(" ?{}", others.join(" ?")),
            Doubt::TwoVersions { copy, .. } => format!(" ?{copy}"),
            Doubt::ScriptStartsBinary { binary } => format!(" ?{binary}"),
            Doubt::NoDriver { .. } => " ?driver".to_owned(),
            Doubt::NotUtf8 { file } | Doubt::TeachersFile { file } => format!(" ?{file}"),
            Doubt::NothingToTest | Doubt::Tests { .. } => " ?".to_owned(),
        };
    }
    summary.extend(project.candidates.iter().map(|path| format!(" |{path}")));
    summary.extend(project.stale.iter().map(|path| format!(" -{path}")));
    summary
}

#[track_caller]
fn check(task: &Task, table: &[(&[&str], &str)]) {
    let languages = built_in();
    for (written, expected) in table {
        assert_eq!(summary(&languages, task, written), *expected, "{written:?}");
    }
}

#[test]
fn names_decide_between_programs_in_any_language() {
    check(
        &Task::new("sum", Vec::new()),
        &[
            (&["gen.py=print(1)", "main.rb=puts 1"], "ruby: main.rb ?gen.py"),
            (&["gen.py=print(1)", "hw.php=<?php"], "php: hw.php ?gen.py"),
            (&["gen.py=print(1)", "main.sh=echo"], "shell: main.sh ?gen.py"),
            (&["Sum.pas=begin end.", MAIN_C], "pascal: Sum.pas ?main.c"),
            (&["check.pl=die", "hw.c=int main() {}"], "c: hw.c ?check.pl"),
            (&["a.rb=puts 1", "b.py=print(1)"], "python: b.py ?a.rb |a.rb |b.py"),
            (
                &["hw.py=import util", "util.py=x = 1", "test_hw.py=import hw"],
                "python: hw.py util.py",
            ),
            (&["build.sh=cc", "try.sh=./a.out", MAIN_C], "c: main.c"),
            (&["a.c=// main() {", "a.h=", MAIN_C], "c: main.c a.c a.h"),
            (&["a.pas={\nunit a;\n} begin end.", "u.pas=Unit u;"], "pascal: a.pas u.pas"),
        ],
    );
}

#[test]
fn an_old_build_never_stands_in_for_the_source() {
    check(
        &Task::new("sum", Vec::new()),
        &[
            (&["run=ELF", MAIN_C], "c: main.c"),
            (&["build=ELF", "sum=ELF", "hw.c=int main() {}"], "c: hw.c"),
            (&["run=MZ\0\0", MAIN_C], "c: main.c"),
            (&["a.out=ELF", "main.sh=./a.out", "hw.c=int main() {}"], "c: hw.c ?main.sh"),
            (&["a.out=ELF", "run=./a.out", MAIN_C], "c: main.c ?a.out"),
            (
                &["a.out=ELF", "run=#!/bin/sh\ncc main.c; ./a.out", MAIN_C],
                "scripts: run main.c -a.out",
            ),
            (&["build=#!/bin/sh\nmake", "run=ELF", MAIN_C], "scripts: build main.c -run"),
            (
                &["Main.java=class Main { void main() {} }", "main.jar="],
                "java: Main.java -main.jar",
            ),
            (&["run=ELF", "data.txt="], "scripts: run"),
            (&["hw.py=print(1)", "sum=ELF"], "python: hw.py ?sum"),
        ],
    );
}

#[test]
fn two_versions_of_a_file_are_a_doubt() {
    let stack = "=public class Stack {}";
    check(
        &Task::new("sum", Vec::new()),
        &[
            (&["list (1).h=", "list.h=", MAIN_C], "c: main.c list (1).h list.h ?list (1).h"),
            (&["list.c=int a;", "list2.c=int b;", MAIN_C], "c: main.c list.c list2.c"),
            (
                &[
                    "Main.java=class Main { void main() {} }",
                    &format!("Stack (1).java{stack}"),
                    &format!("Stack.java{stack}"),
                ],
                "java: Main.java Stack.java ?Stack (1).java",
            ),
        ],
    );
}

#[test]
fn with_a_driver_a_folder_is_one_program() {
    let mut task = task_with("python3", &["grader.py=import sum"]);
    task.build.includes.insert("cpp".to_owned(), files(&["grader.cpp=int main() {}"]));
    check(
        &task,
        &[
            (&["a.py=def f(): pass", "b.py=def g(): pass"], "python: a.py ?b.py"),
            (&["sum.py=def f(): pass", "try.py=import sum"], "python: try.py sum.py"),
            (&["a.cpp=int f();", "t.cpp=int main() {}", "u.cpp=int main() {}"], "cpp: a.cpp"),
            (&["f.cpp=int f();", "main.rb=puts 3"], "cpp: f.cpp"),
            (&["main.rb=puts 3"], "ruby: main.rb ?driver"),
        ],
    );
    let whole = Source::file("main.rb", "puts 3");
    assert!(Layout::new(&built_in(), &whole, Some(&task)).is_ok());
    task.build.needs_driver = true;
    let refusal = Layout::new(&built_in(), &whole, Some(&task)).err().unwrap().to_string();
    assert_eq!(
        refusal,
        "main.rb: the problem's driver cannot be built into Ruby; use cpp, python3"
    );
}

fn task_of_tests(module: &str) -> Task {
    let tests = files(&[&format!("test_{module}.py=import {module}")]);
    let mut assignment = Assignment::new(Framework::Pytest, tests, Vec::new());
    assignment.student_files = vec![format!("{module}.py")];
    let mut task = Task::default();
    task.build.languages = vec!["python3".to_owned()];
    task.kind = Kind::Unit(assignment.into());
    task
}

#[test]
fn unit_tests_use_their_modules_and_what_these_import() {
    let task = task_of_tests("shapes");
    check(
        &task,
        &[
            (&["shapes (1).py=b", "shapes.py=a"], "python: shapes.py ?shapes (1).py"),
            (&["shapes.py=a", "shapes_final.py=b"], "python: shapes.py ?shapes_final.py"),
            (
                &["draft/shapes.py=a", "final/shapes.py=b"],
                "python: draft/shapes.py ?final/shapes.py",
            ),
            (&["shapes.py=a", "shapes (1).py=a"], "python: shapes.py"),
            (
                &["demo.py=import shapes", "shapes.py=import u", "test_a.py=a", "u.py=b"],
                "python: shapes.py u.py",
            ),
            (&["mine.py=import u", "u.py=b"], "python: mine.py u.py"),
        ],
    );
}

#[test]
fn a_go_module_gives_the_compiler_only_its_main_package() {
    let written =
        ["m/go.mod=module m", "m/main.go=func main() {}", "m/a.go=var a", "m/u/u.go=var u"];
    let layout = Layout::new(&built_in(), &Source::new("s", files(&written)), None).unwrap();
    assert!(layout.is_module);
    assert_eq!(layout.units, ["a.go", "main.go"]);
}

fn with_table(table: &str) -> Languages {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), table).unwrap();
    Languages::load(Some(file.path()), false, false).unwrap()
}

#[test]
fn a_new_language_is_one_entry() {
    let languages = with_table(
        r#"
- id: haskell
  extensions: [hs]
  tools: [runghc]
  run: ["{tool}", "{program}/{main}"]
  sources:
    syntax: { line_comments: ["--"], block_comments: [["{-", "-}"]], strings: ['"'] }
    import_lines: ["^import "]
"#,
    );
    let written = ["A.hs={-\nimport Z\n-}", "B.hs=b", "Z.hs=import B"];
    let found = summary(&languages, &Task::new("sum", Vec::new()), &written);
    assert_eq!(found, "haskell: Z.hs A.hs B.hs");
}

#[test]
fn a_table_of_the_last_release_keeps_its_meaning() {
    let languages = with_table(
        "- { id: lua, extensions: [lua], tools: [lua], run: [lua], yields: true, frugal_env: { A: b } }\n\
         - { id: c, extensions: [c], tools: [tcc], run: [tcc] }\n",
    );
    let written = ["a.c=int a;", "hw.c=int main() {}", "main.lua=print(1)"];
    let found = summary(&languages, &Task::new("sum", Vec::new()), &written);
    assert_eq!(found, "c: hw.c a.c ?main.lua");
}

#[test]
fn a_script_starts_no_old_build_of_any_kind() {
    let java = "Main.java=class Main { public static void main(String[] a) {} }";
    check(
        &Task::new("sum", Vec::new()),
        &[
            (&["run=java -cp . Main", java, "Main.class=x"], "java: Main.java ?Main.class"),
            (&["build=cc main.o", MAIN_C, "main.o=ELF"], "scripts: build main.c -main.o"),
            (&["run=./main", "main.py=print(1)", "main=ELF"], "python: main.py ?main ?main"),
        ],
    );
    let written = ["run=./sol", "sol=ELF", "gen.c=int main() {}"];
    let task = Task::new("sum", Vec::new());
    let languages = built_in();
    let project = resolve(&languages, &Source::new("s", files(&written)), Some(&task)).unwrap();
    assert!(project.is_scripted && project.stale.is_empty(), "{project:?}");
}

#[test]
fn a_file_that_may_be_meant_is_never_left_out_in_silence() {
    check(
        &Task::new("sum", Vec::new()),
        &[
            (&["sum_test.py=print(1)", "util.py=def f(): pass"], "python: util.py ?sum_test.py"),
            (&["main.py=print(1)", "main.py.txt=print(2)"], "python: main.py ?main.py.txt"),
            (&["deep.py=import deepcopy", "deepcopy.py=x = 1"], "python: deep.py deepcopy.py"),
        ],
    );
    let mut task = task_with("python3", &["grader.py=import sum"]);
    task.build.module = Some("sum".to_owned());
    let tried = ["main.py=import answer", "answer.py=def f(): pass"];
    check(&task, &[(&tried, "python: main.py answer.py ?answer.py")]);
}

#[test]
fn the_named_file_is_judged_and_not_the_neighbour_that_it_imports() {
    let mut source = Source::new("s", files(&["v2.py=import sum # named", "sum.py=x = 1"]));
    source.entry = Some("v2.py".to_owned());
    let mut with_driver = task_with("python3", &["grader.py=import sum"]);
    with_driver.build.module = Some("sum".to_owned());
    let with_tests = task_of_tests("sum");
    let Kind::Unit(assignment) = &with_tests.kind else { unreachable!() };
    for layout in [
        Layout::new(&built_in(), &source, Some(&with_driver)).unwrap(),
        Layout::under_test(&built_in(), &source, &with_tests, assignment).unwrap(),
    ] {
        let module = layout.files.iter().find(|file| file.path == "sum.py").unwrap();
        assert!(module.contents.starts_with(b"import sum # named"));
    }
}
