//! Lists a JUnit file's tests from its text, since it compiles only beside a student's classes.

use std::iter::Peekable;

use judge_model::code::{Lexer, Token, TokenKind};

use super::listed::Listed;

const TESTS: [&str; 5] =
    ["Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate"];

/// Test libraries whose jars the sandbox does not have.
const OTHER_LIBRARIES: [&str; 5] = [
    "org.assertj.",
    "org.hamcrest.",
    "org.mockito.",
    "com.google.common.truth.",
    "org.junit.Assert",
];

/// A class's or a method's annotations and modifiers.
#[derive(Default)]
struct Heading<'a> {
    annotations: Vec<&'a str>,
    words: Vec<&'a str>,
    tags: Vec<String>,
}

impl Heading<'_> {
    fn after(&self, keyword: &str) -> Option<&str> {
        self.words.iter().skip_while(|word| **word != keyword).nth(1).copied()
    }

    fn class(&self) -> Option<&str> {
        ["class", "interface", "record", "enum"].iter().find_map(|keyword| self.after(keyword))
    }
}

pub(super) fn list(source: &str) -> Result<Vec<Listed>, String> {
    let mut tokens = tokens(source).peekable();
    let (mut classes, mut heading) = (Vec::<Heading<'_>>::new(), Heading::default());
    let (mut package, mut parents) = (String::new(), Vec::new());
    let mut tests = Vec::<Listed>::new();
    while let Some(token) = tokens.next() {
        match token {
            "@" if tokens.peek() != Some(&"interface") => {
                let name = tokens.next().unwrap_or_default().rsplit('.').next().unwrap_or_default();
                let inside = tokens.next_if_eq(&"(").map(|_| up_to(&mut tokens, "(", ")"));
                let inside = inside.filter(|_| matches!(name, "Tag" | "Tags")).unwrap_or_default();
                let is_plain = |it: &&&str| {
                    it.starts_with(['"', '@', '(', ')', '{', '}', ',', '='])
                        || it.ends_with("Tag")
                        || **it == "value"
                };
                if let Some(other) = inside.iter().find(|it| !is_plain(it)) {
                    return Err(format!(
                        "a tag must be one string, and cannot be read from `{other}`"
                    ));
                }
                let tags = inside.iter().filter_map(|it| it.strip_prefix('"'));
                heading.tags.extend(tags.map(|tag| tag.trim_end_matches('"').to_owned()));
                heading.annotations.push(name);
            }
            "(" => {
                up_to(&mut tokens, "(", ")");
                if heading.annotations.iter().any(|name| TESTS.contains(name)) {
                    let test = listed(&package, &classes, &std::mem::take(&mut heading))?;
                    if tests.iter().any(|other| other.key == test.key) {
                        return Err(format!("two tests are named {}; rename one", test.name));
                    }
                    tests.push(test);
                }
            }
            "{" if heading.class().is_some() => {
                parents.extend(heading.after("extends").map(str::to_owned));
                classes.push(std::mem::take(&mut heading));
            }
            "{" | ";" => {
                if token == "{" {
                    up_to(&mut tokens, "{", "}");
                } else if let Some(name) = heading.after("package") {
                    package = format!("{name}.");
                }
                heading = Heading::default();
            }
            "}" => drop(classes.pop()),
            word if OTHER_LIBRARIES.iter().any(|start| word.starts_with(start)) => {
                return Err(format!("{word} is not available: the tests may use only JUnit 5"));
            }
            word => heading.words.push(word),
        }
    }
    let has_tests = |class: &&String| {
        tests.iter().any(|test| test.key.split(['.', '$', '#']).any(|part| part == *class))
    };
    match parents.iter().find(has_tests) {
        Some(class) => Err(format!("inherited tests, as those of {class}, are not supported")),
        None => Ok(tests),
    }
}

fn listed(package: &str, classes: &[Heading<'_>], method: &Heading<'_>) -> Result<Listed, String> {
    let own = method.words.last().copied().unwrap_or_default();
    let names = Vec::from_iter(classes.iter().filter_map(Heading::class));
    let is_unrun = |class: &Heading<'_>| {
        class.words.iter().any(|word| matches!(*word, "abstract" | "interface" | "private"))
    };
    let is_plain_inner = |class: &Heading<'_>| !class.annotations.contains(&"Nested");
    if classes.is_empty() || classes.iter().any(is_unrun) || classes[1..].iter().any(is_plain_inner)
    {
        return Err(format!(
            "the test {own} must be in a top-level or @Nested class that is not abstract"
        ));
    }
    if method.words.iter().any(|word| matches!(*word, "private" | "static")) {
        return Err(format!("JUnit does not run {own}, since it is private or static"));
    }
    let outwards = || [method].into_iter().chain(classes.iter().rev());
    if !method.words.contains(&"void") && !method.annotations.contains(&"TestFactory") {
        return Err(format!("JUnit does not run {own}, since it is not void"));
    }
    let is_condition = |name: &&&str| {
        **name != "Disabled" && (name.starts_with("Disabled") || name.starts_with("Enabled"))
    };
    if let Some(condition) = outwards().flat_map(|it| &it.annotations).find(is_condition) {
        return Err(format!("@{condition} could skip {own}, which would count as a failure"));
    }
    // Other tags are the teacher's own business.
    let is_mark = |tag: &&String| {
        ["point", "weight", "hidden"].iter().any(|start| tag.to_lowercase().starts_with(start))
    };
    let marks = outwards().flat_map(|it| &it.tags).filter(is_mark);
    Ok(Listed {
        key: format!("{package}{}#{own}", names.join("$")),
        name: format!("{}.{own}", names.join(".")),
        marks: marks.map(|tag| tag.replace(':', "=")).collect(),
        is_left_out: outwards().any(|it| it.annotations.contains(&"Disabled")),
        ..Listed::default()
    })
}

/// What comes before the bracket that closes the one just read.
fn up_to<'a>(
    tokens: &mut Peekable<impl Iterator<Item = &'a str>>,
    open: &str,
    close: &str,
) -> Vec<&'a str> {
    let mut depth = 1;
    let is_inside = |token: &&str| {
        depth += i32::from(*token == open) - i32::from(*token == close);
        depth > 0
    };
    tokens.take_while(is_inside).collect()
}

/// Dotted names, literals with their quotes, and single signs; no comments or text blocks.
fn tokens(code: &str) -> impl Iterator<Item = &str> {
    let matters = |token: &Token<'_>| {
        !matches!(token.kind, TokenKind::Comment | TokenKind::Space)
            && !token.is_multiline_literal()
    };
    Lexer::c().tokens(code).filter(matters).map(|token| token.text)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn tests_are_found_with_their_marks() {
        let source = r#"package a.b; import org.junit.jupiter.api.*;
            @Tag("slow") class T {
              int[] data = {1, 2}; char c = '{'; String s = """
                 } @Test void inText() {}
              """;
              // @Test void inComment() {} """
              @Test @Tag("points=2") void one() { assertThrows(X.class, () -> { f("}"); }); }
              @ParameterizedTest @ValueSource(ints = {1, 2}) void two(@Foo("x") int n) throws E {}
              void helper() {}
              @Nested @Tags({@Tag("hidden")}) class N { @org.junit.jupiter.api.Test @Disabled void three() {} }
              @TestFactory List<DynamicTest> four() { return null; }
            }"#;
        let found = list(source).unwrap();
        let found = found.iter().map(|it| format!("{} {:?} {}", it.key, it.marks, it.is_left_out));
        let expected = [
            r#"a.b.T#one ["points=2"] false"#,
            "a.b.T#two [] false",
            r#"a.b.T$N#three ["hidden"] true"#,
            "a.b.T#four [] false",
        ];
        assert_eq!(Vec::from_iter(found), expected);
    }

    #[test]
    fn what_junit_would_pass_over_is_refused() {
        for source in [
            "class T { @Test int a() {} }",
            "class T { @Test @Tag(HIDDEN) void a() {} }",
            "@EnabledOnOs(WINDOWS) class T { @Test void a() {} }",
            "import static org.assertj.core.api.Assertions.*; class T { @Test void a() {} }",
            "class T { @Test private void a() {} }",
            "class T { class Inner { @Test void a() {} } }",
            "class B { @Test void a() {} } class T extends B {}",
            "class T { @Test void a() {} @Test void a(TestInfo i) {} }",
        ] {
            assert!(list(source).is_err(), "{source}");
        }
    }

    proptest! {
        #[test]
        fn a_methods_body_adds_no_test(body in r#"(@Test void x\(\) \{\}|"\}é"|'\}'|;|class C \{\}| ){0,9}"#) {
            let found = list(&format!("class T {{ @Test void a() {{ {body} }} @Test void b() {{}} }}"));
            prop_assert_eq!(Vec::from_iter(found.unwrap().into_iter().map(|it| it.key)), ["T#a", "T#b"]);
        }
    }
}
