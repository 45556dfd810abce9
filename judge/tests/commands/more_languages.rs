//! Ruby, PHP, Perl, Pascal and C#: each verdict, and their files beside other programs.

use crate::support::class::{GRADE, classroom, right, rows};
use crate::support::programs::Judged;
use crate::support::{Scratch, have};

struct Language {
    tool: &'static str,
    file: &'static str,
    /// A program with `BODY` in the place of its statements, and a function `f` that recurses.
    frame: &'static str,
    /// Prints `ok` after 300,000 nested calls, with the help of a library.
    deep: &'static str,
    /// What the compile error for a stray `)` says.
    refusal: &'static str,
    /// Divides by zero, and what the verdict says of it.
    crash: (&'static str, &'static str),
    /// Fills 400 MiB.
    hog: &'static str,
    spin: &'static str,
    /// Reads a line, prints `ask`, does `FLUSH`, reads a line, and prints `done`.
    dialogue: &'static str,
    flush: &'static str,
    /// A second file, and a whole program that prints `ok` through it.
    helper: (&'static str, &'static str, &'static str),
}

fn gets_every_verdict(language: &Language) {
    if !have(&[language.tool]) {
        return;
    }
    let judge = |scratch: &Scratch, body: &str, memory: &str, time: &str| -> Judged {
        scratch.write(language.file, language.frame.replace("BODY", body));
        scratch.result(language.file, &["--memory-limit", memory, "--time-limit", time])
    };
    let (batch, interactive) = (Scratch::new(), Scratch::new());
    batch.batch();
    judge(&batch, language.deep, "256", "20").is("AC", "");
    judge(&batch, ")", "256", "20").is("CE", language.refusal);
    judge(&batch, language.crash.0, "256", "20").is("RTE", language.crash.1);
    judge(&batch, language.hog, "128", "20").is("MLE", "128 MiB");
    judge(&batch, language.spin, "256", "0.3").is("TLE", "CPU time");

    interactive.interactive("plain");
    let dialogue = |flush| language.dialogue.replace("FLUSH", flush);
    judge(&interactive, &dialogue(language.flush), "256", "20").is("AC", "");
    // Ruby always has a timer, so only the wall limit ends its wait.
    judge(&interactive, &dialogue(""), "256", "1").is("ILE", "did not flush");

    let (name, helper, main) = language.helper;
    batch.write(&format!("two/{name}"), helper).write(&format!("two/{}", language.file), main);
    batch.result("two", &["--time-limit", "20"]).is("AC", "");
    batch.judge(&["exec", "two", "--json"]).exits(0).says(r#""compiler_output":"""#);
}

#[test]
fn ruby_gets_every_verdict() {
    gets_every_verdict(&Language {
        tool: "ruby",
        file: "s.rb",
        frame: "def f(n) n == 0 ? 0 : f(n - 1) + 1 end\nBODY\n",
        deep: "require 'set'; f(300_000); Thread.new { puts Set['ok'].first }.join",
        refusal: "s.rb:2: syntax error",
        crash: ("puts 1 / f(0)", "at s.rb:2: divided by 0 (ZeroDivisionError)"),
        hog: "all = (1..400).map { 'x' * (1 << 20) }",
        spin: "loop {}",
        dialogue: "gets; puts 'ask'; FLUSH; gets; puts 'done'",
        flush: "$stdout.flush",
        helper: ("a.rb", "WORD = 'ok'", "require './a'\nputs WORD"),
    });
}

#[test]
fn php_gets_every_verdict() {
    gets_every_verdict(&Language {
        tool: "php",
        file: "s.php",
        frame: "<?php function f($n) { return $n ? f($n - 1) + 1 : 0; }\nBODY\n",
        deep: "f(300000); $big = str_repeat('x', 150 << 20); echo $unset, ctype_lower($big) ? 'ok' : '';",
        refusal: "Parse error",
        crash: ("echo 1 / f(0);", "at s.php:2: DivisionByZeroError: Division by zero"),
        hog: "for ($i = 0; $i < 400; $i++) $all[] = str_repeat('x', 1 << 20);",
        spin: "for (;;);",
        dialogue: r#"ob_start(); fgets(STDIN); echo "ask\n"; FLUSH; fgets(STDIN); echo "done\n";"#,
        flush: "ob_flush()",
        helper: ("a.php", "<?php const WORD = 'ok';", "<? require './a.php';\necho WORD;"),
    });
}

#[test]
fn perl_gets_every_verdict() {
    gets_every_verdict(&Language {
        tool: "perl",
        file: "s.pl",
        frame: "sub f { $_[0] ? f($_[0] - 1) + 1 : 0 }\nBODY\n",
        deep: "use List::Util 'maxstr'; f(300000); print maxstr('no', 'ok');",
        refusal: "syntax error",
        crash: ("<STDIN>; print 1 / f(0);", "at s.pl:2: Illegal division by zero"),
        hog: "push @all, 'x' x ($_ + (1 << 20)) for 1..400;",
        spin: "1 while 1;",
        dialogue: r#"<STDIN>; print "ask\n"; FLUSH; <STDIN>; print "done\n";"#,
        flush: "STDOUT->flush",
        helper: ("Word.pm", "package Word; sub get { 'ok' } 1;", "use Word;\nprint Word::get;"),
    });
}

#[test]
fn pascal_gets_every_verdict() {
    gets_every_verdict(&Language {
        tool: "fpc",
        file: "my s.PAS",
        frame: "uses math; var all: array of byte;\n\
            function f(n: longint): longint; begin if n = 0 then f := 0 else f := max(f(n - 1), n) end;\n\
            begin BODY end.\n",
        deep: "if f(300000) > 0 then writeln('ok')",
        refusal: "my s.pas(3,7)",
        crash: ("writeln(1 div f(0))", "EDivByZero: Division by zero"),
        hog: "setlength(all, 400 shl 20); fillchar(all[0], length(all), 1)",
        spin: "while f(1) = 1 do",
        dialogue: "readln; writeln('ask'); FLUSH; readln; writeln('done')",
        flush: "flush(output)",
        helper: (
            "A.pas",
            "Unit A;\ninterface const w = 'ok'; implementation end.",
            "uses A; begin writeln(w) end.",
        ),
    });
}

#[test]
fn csharp_gets_every_verdict() {
    gets_every_verdict(&Language {
        tool: "mcs",
        file: "s.cs",
        frame: "using System; using System.IO; using System.Linq; using System.Numerics;\n\
            class P { static int f(int n) => n == 0 ? 0 : f(n - 1) + 1;\nstatic void Main() { BODY } }\n",
        deep: r#"new System.Threading.Thread(() => Console.WriteLine("ok"), 1 << 26).Start(); BigInteger.Abs(f(300000));"#,
        refusal: "s.cs(3,",
        crash: ("Console.WriteLine(1 / f(0));", "System.DivideByZeroException"),
        hog: "Enumerable.Range(0, 400).Select(_ => new string('x', 1 << 19)).ToList();",
        spin: "for (;;) f(1);",
        dialogue: r#"var w = new StreamWriter(Console.OpenStandardOutput()); Console.ReadLine();
            w.WriteLine("ask"); FLUSH; Console.ReadLine(); w.WriteLine("done"); w.Close();"#,
        flush: "w.Flush()",
        helper: (
            "A.cs",
            r#"class A { public const string Word = "ok"; }"#,
            "class P { static void Main() { System.Console.WriteLine(A.Word); } }",
        ),
    });
}

#[test]
fn a_helping_script_does_not_displace_the_program() {
    if !have(&["perl"]) {
        return;
    }
    let scratch = classroom();
    let (perl, shell) = ("print eval join '+', split ' ', <>;", "read a b; echo $((a + b))");
    scratch
        .write("class/ann/hw.c", right())
        .write("class/ann/check.pl", "#!/usr/bin/perl\ndie")
        .write("class/bo/hw.sh", shell)
        .write("class/cy/sum.pl", format!("#!/usr/bin/env perl\n{perl}"))
        .write("class/cy/try.sh", "exit 1")
        .write("class/di/hw.pl", perl)
        .write("class/di/build.sh", "perl -c hw.pl");
    scratch.judge(&GRADE).exits(0);
    let graded = rows(&scratch, &["student", "language", "verdict"]);
    assert!(rows(&scratch, &["review"])[0].contains("is not part of the program hw.c"));
    assert_eq!(graded, ["ann c AC", "bo shell AC", "cy perl AC", "di perl AC"]);
    scratch.judge(&["run", "sum", "class/ann"]).exits(0).says("hw.c was chosen as the program");
    scratch.judge(&["run", "sum", "class/ann", "--language", "perl"]).exits(1).says("RTE");

    scratch.write("sum.pl", "main :- read(A), write(A).\n");
    scratch.judge(&["run", "sum", "sum.pl"]).exits(2).says("does not look like Perl");
}
