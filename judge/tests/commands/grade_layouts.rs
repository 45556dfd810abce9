//! `judge grade` finds every student, however the work was handed in.

use std::os::unix::fs::symlink;

use crate::support::Scratch;
use crate::support::class::{BROKEN, GRADE, classroom, half_right, results, right, rows, zip};

const WHO: [&str; 3] = ["student", "verdict", "score"];

fn strays(scratch: &Scratch) -> Vec<String> {
    let results = results(scratch, "out");
    let line = |stray: &serde_json::Value| {
        format!("{} {}", stray["path"].as_str().unwrap(), stray["reason"].as_str().unwrap())
    };
    results["strays"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn files_folders_and_zips_are_students_and_the_rest_is_listed() {
    let scratch = classroom();
    let uses_parts =
        crate::support::class::program(r#"long add(long, long); printf("%ld\n", add(a, b));"#);
    scratch
        .write("class/s1.c", right())
        .write("class/s2.c", BROKEN)
        .write("class/s3/src/sum.c", uses_parts)
        .write("class/s3/src/add.c", "#include \"add.h\"\nlong add(long a, long b) { return ADD; }")
        .write("class/s3/src/add.h", "#define ADD a + b\n")
        .write("class/s3/src/old.c", half_right())
        .write("class/s4/essay.pdf", "%PDF")
        .write("class/s5.zip", zip(&[("work/a.c", half_right().as_bytes())]))
        .write("class/s6.zip", "not a zip")
        .write("class/notes.txt", "hello")
        .write("class/.DS_Store", "");
    std::fs::create_dir(scratch.path("class/s7")).unwrap();
    scratch.judge(&GRADE).exits(0).says("notes.txt is not a program");
    assert_eq!(
        rows(&scratch, &WHO),
        ["s1 AC 100", "s2 CE 0", "s3 AC 100", "s4 CE 0", "s5 WA 50", "s6 CE 0", "s7 CE 0"]
    );
    let strays = strays(&scratch);
    assert_eq!(strays[1], "s3/src/old.c is not part of the program src/sum.c");
    assert!(strays[3].starts_with("s6.zip cannot be read: not a readable zip"));
    assert_eq!(strays.len(), 4, "{strays:?}");
}

#[test]
fn a_moodle_zip_keeps_namesakes_apart() {
    let scratch = classroom();
    let inner = zip(&[("main.c", right().as_bytes())]);
    let download = zip(&[
        ("Student A_11_assignsubmission_file/main.c", right().as_bytes()),
        ("Student A_12_assignsubmission_file_/main.c", half_right().as_bytes()),
        ("Student B_13_assignsubmission_file_work.zip", &inner),
        ("Student B_13_assignsubmission_onlinetext/onlinetext.html", b"<p>see the zip"),
        ("Student C_14_assignsubmission_onlinetext/onlinetext.html", b"<p>sorry"),
        ("../escape.c", b""),
    ]);
    scratch.write("hw.zip", download);
    scratch.judge(&["grade", "sum", "hw.zip", "--out", "out"]).exits(0);
    assert_eq!(
        rows(&scratch, &["student", "id", "verdict"]),
        ["Student A 11 AC", "Student A 12 WA", "Student B 13 AC", "Student C 14 CE"]
    );
    assert_eq!(strays(&scratch)[0], "../escape.c leads outside the zip");
    assert!(scratch.read("out/feedback/Student_A__12.html").contains("wrong answer"));
}

#[test]
fn canvas_files_get_their_names_back() {
    if !crate::support::have(&["python3"]) {
        return;
    }
    let scratch = classroom();
    scratch
        .write("class/astudent_LATE_101_501_run.py", "from adder import add\nprint(add(input()))")
        .write("class/astudent_LATE_101_502_adder-1.py", "add = lambda s: sum(map(int, s.split()))")
        .write("class/bstudent_102_503_sum.c", half_right())
        .write("class/cstudent_103_link.html", "<a>");
    scratch.judge(&GRADE).exits(0);
    assert_eq!(
        rows(&scratch, &["student", "verdict", "notes"]),
        ["astudent AC late", "bstudent WA ", "cstudent CE "]
    );
}

#[test]
fn a_folder_that_wraps_the_class_in_a_zip_is_no_student() {
    let scratch = classroom();
    let (one, other) = (right(), half_right());
    scratch.write("hw.zip", zip(&[("hw/s1.c", one.as_bytes()), ("hw/s2.c", other.as_bytes())]));
    scratch.judge(&["grade", "sum", "hw.zip", "--out", "out"]).exits(0);
    assert_eq!(rows(&scratch, &WHO), ["s1 AC 100", "s2 WA 50"]);
}

#[test]
fn where_no_name_decides_every_program_is_graded() {
    let scratch = classroom();
    scratch.write("class/s1/first.c", half_right()).write("class/s1/second.c", right());
    scratch.judge(&GRADE).exits(0);
    assert_eq!(
        rows(&scratch, &["submission", "verdict", "notes"]),
        ["s1/first.c WA one of 2 programs", "s1/second.c AC one of 2 programs"]
    );
    assert_eq!(scratch.read("out/totals.csv"), "student,sum,total\ns1,100,100\n");
}

#[test]
fn a_comment_or_a_test_beside_a_program_does_not_spoil_it() {
    let scratch = classroom();
    let uses_add = crate::support::class::program(r#"printf("%ld\n", add(a, b));"#);
    let add = "// int main() { }\nlong add(long a, long b) { return \"main()\" ? a + b : 0; }";
    scratch
        .write("class/s1/src/main.c", format!("#include \"add.h\"\n{uses_add}"))
        .write("class/s1/src/sum.c", add)
        .write("class/s1/include/add.h", "long add(long, long);")
        .write("class/s1/test/sum_test.c", "#include <no_such_framework.h>")
        .write("class/s2/main.c", "\n")
        .write("class/s2/work.c", right());
    scratch.judge(&GRADE).exits(0);
    assert_eq!(rows(&scratch, &WHO), ["s1 AC 100", "s2 AC 100"]);
}

#[test]
fn a_script_is_graded_though_another_file_imports_it() {
    if !crate::support::have(&["python3"]) {
        return;
    }
    let scratch = classroom();
    let read = "def read():\n    return map(int, input().split())\n";
    let sum = format!("{read}if __name__ == '__main__':\n    print(sum(read()))\n");
    scratch
        .write("class/s1/hw.py", &sum)
        .write("class/s1/test_hw.py", "import hw\n")
        .write("class/s2/hw.py", &sum)
        .write("class/s2/scratch.py", "import hw\n");
    scratch.judge(&GRADE).exits(0);
    assert_eq!(
        rows(&scratch, &["submission", "verdict"]),
        ["s1/hw.py AC", "s2/hw.py AC", "s2/scratch.py WA"]
    );

    scratch
        .write("product/1.in", "3 4\n")
        .write("product/1.ans", "12\n")
        .write("both/s1/sum.py", &sum)
        .write("both/s1/product.py", "from sum import read\na, b = read()\nprint(a * b)\n");
    scratch.judge(&["grade", "sum", "product", "both", "--out", "both-out"]).exits(0);
    assert_eq!(scratch.read("both-out/totals.csv"), "student,sum,product,total\ns1,100,100,200\n");
}

#[test]
fn a_java_helper_may_have_a_main_of_its_own() {
    if !crate::support::have(&["javac"]) {
        return;
    }
    let scratch = classroom();
    let main = "public static void main(String[] args)";
    let body = "var in = new java.util.Scanner(System.in); System.out.println(Adder.add(in.nextLong(), in.nextLong()));";
    scratch
        .write("class/s1/Sum.java", format!("public class Sum {{ {main} {{ {body} }} }}"))
        .write(
            "class/s1/Adder.java",
            format!(
                "class Adder {{ static long add(long a, long b) {{ return a + b; }} {main} {{}} }}"
            ),
        )
        .write("class/s1/SumTest.java", "import org.junit.Test; class SumTest { Sum sum; }");
    scratch.judge(&crate::support::class::with(&GRADE, &["--time-limit", "30"])).exits(0);
    assert_eq!(rows(&scratch, &WHO), ["s1 AC 100"]);
}

#[test]
fn canvas_grades_the_newest_upload_and_keeps_students_apart() {
    let scratch = classroom();
    scratch
        .write("class/astudent_11_700_main.c", half_right())
        .write("class/astudent_11_1000_main-1.c", right())
        .write("class/bstudent_12_500_main.c", half_right())
        .write("class/bstudent_12_600_main-1.c", right())
        .write("class/hw_2024_10_s3.c", right())
        .write("class/hw_2024_10_s4.c", half_right());
    scratch.judge(&GRADE).exits(0).says("was handed in again as bstudent_12_600_main-1.c");
    assert_eq!(
        rows(&scratch, &WHO),
        ["astudent AC 100", "bstudent AC 100", "hw_2024_10_s3 AC 100", "hw_2024_10_s4 WA 50"]
    );

    scratch.write("other/1.in", "3 4\n").write("other/1.ans", "7\n");
    scratch.write("two/same_21_71_sum.c", right()).write("two/same_22_72_other.c", right());
    scratch.judge(&["grade", "sum", "other", "two", "--out", "two-out"]).exits(0);
    assert_eq!(
        scratch.read("two-out/totals.csv"),
        "student,sum,other,total\nsame (21),100,,100\nsame (22),,100,100\n"
    );
}

#[test]
fn a_roster_or_a_section_folder_hides_no_student() {
    let scratch = classroom();
    scratch
        .write("class/roster.csv", "s1,s2,s3")
        .write("class/hw/s1/main.c", right())
        .write("class/hw/s2/main.c", right())
        .write("class/hw/s3/work.c", half_right());
    scratch.judge(&GRADE).exits(0).says("roster.csv is not a program");
    assert_eq!(rows(&scratch, &WHO), ["s1 AC 100", "s2 AC 100", "s3 WA 50"]);

    scratch.write("class/s4.c", right());
    scratch.judge(&GRADE).exits(0).says("hw is treated as one student with 3 programs");
    assert_eq!(rows(&scratch, &["verdict"]), ["AC", "AC", "WA", "AC"]);
}

#[test]
fn nobody_gets_at_another_students_files() {
    let scratch = classroom();
    scratch
        .write("class/s1/main.c", "#include \"all.h\"\n")
        .write("class/s1/all.h", right())
        .write("class/s2.c", "#include \"s1/all.h\"\n")
        .write("class/s3/main.c", "#include \"all.h\"\n")
        .write("class/s4/main.c", "#include \"../s1/all.h\"\n");
    symlink("../s1/all.h", scratch.path("class/s3/all.h")).unwrap();
    symlink("s1/main.c", scratch.path("class/s5.c")).unwrap();
    scratch.judge(&GRADE).exits(0).says("s3/all.h is a link");
    assert_eq!(rows(&scratch, &WHO), ["s1 AC 100", "s2 CE 0", "s3 CE 0", "s4 CE 0", "s5 CE 0"]);
}

#[test]
fn several_problems_are_matched_by_folder_or_file_name() {
    let scratch = classroom();
    let product = crate::support::class::program(r#"printf("%ld\n", a * b);"#);
    scratch
        .write("product/1.in", "3 4\n")
        .write("product/1.ans", "12\n")
        .write("class/s1/Sum.c", right())
        .write("class/s1/product/main.c", &product)
        .write("class/s2_sum.c", half_right())
        .write("class/product/s2.c", &product)
        .write("class/s3/unnamed.c", right());
    let outcome = scratch.judge(&["grade", "sum", "product", "class", "--out", "out"]);
    outcome.exits(0).says("s3/unnamed.c is named after none of sum, product");
    assert_eq!(
        scratch.read("out/totals.csv"),
        "student,sum,product,total\ns1,100,100,200\ns2,50,100,150\ns3,0,0,0\n"
    );
}

#[test]
fn a_teams_name_picks_no_problem_and_its_headers_serve_every_one() {
    let scratch = Scratch::new();
    for (problem, answer) in [("a", "1\n"), ("b", "2\n")] {
        let program = format!("#include \"say.h\"\nint main(void) {{ SAY({answer}); }}");
        scratch
            .write(&format!("{problem}/1.in"), "0\n")
            .write(&format!("{problem}/1.ans"), answer)
            .write(&format!("class/team-a/{problem}.c"), program);
    }
    scratch
        .write("class/team-a/say.h", "#include <stdio.h>\n#define SAY(x) puts(#x)\n")
        .write("class/s2-b/main.c", "#include <stdio.h>\nint main(void) { puts(\"2\"); }");
    scratch.judge(&["grade", "a", "b", "class", "--out", "out"]).exits(0);
    assert_eq!(
        scratch.read("out/totals.csv"),
        "student,a,b,total\ns2,,100,100\nteam-a,100,100,200\n"
    );
}

#[test]
fn bad_usage_is_refused_before_anything_is_written() {
    let scratch = classroom();
    scratch.judge(&GRADE).exits(2).says("class: No such file");
    scratch.write("class/notes.txt", "");
    scratch.judge(&GRADE).exits(2).says("holds no submission (notes.txt is not a program");
    scratch.write("class/s1.c", right());
    let factor = crate::support::class::with(&GRADE, &["--time-factor", "cobol=2"]);
    scratch.judge(&factor).exits(2).says("no language is called cobol");
    scratch
        .judge(&["grade", "sum", "class", "--out", "class"])
        .exits(2)
        .says("choose another --out");
    assert!(!scratch.path("out").exists());
}
