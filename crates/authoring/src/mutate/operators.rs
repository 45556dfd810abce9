//! The mistakes that can be planted at each place in a syntax tree.

use std::collections::BTreeMap;

use super::change::Change;
use super::change::Mistake;
use super::syntax::{Grammar, Site};
use super::{literals, syntax};

pub(super) fn changes(grammar: Grammar, code: &[u8]) -> Vec<Change> {
    let Some(tree) = grammar.parse(code) else {
        return Vec::new();
    };
    let sites = syntax::sites(&tree, code);
    let mut changes = Vec::new();
    for site in &sites {
        for (mistake, text) in replacements(grammar, site) {
            changes.push(Change { mistake, spans: vec![site.node.byte_range()], text });
        }
    }
    if grammar == Grammar::Rust {
        changes.extend(narrow_everywhere(&sites));
    }
    changes
}

fn replacements(grammar: Grammar, site: &Site<'_>) -> Vec<(Mistake, String)> {
    let text = site.text();
    let one = |mistake, text: Option<String>| Vec::from_iter(text.map(|text| (mistake, text)));
    if !site.node.is_named() {
        let swaps = operator_swaps(grammar, site.parent.kind(), text).iter();
        return swaps.map(|&(mistake, text)| (mistake, text.to_owned())).collect();
    }
    match site.node.kind() {
        "number_literal" | "integer_literal" | "float_literal" | "integer" | "float" => {
            literals::replacements(text)
        }
        "true" | "false" | "boolean_literal" => one(Mistake::Constant, opposite(text)),
        "identifier" | "field_identifier" if is_called(site) => {
            one(Mistake::Operator, opposite(text))
        }
        "primitive_type" | "sized_type_specifier" | "type_identifier"
            if grammar == Grammar::Cpp =>
        {
            let is_whole =
                site.parent.kind() != "sized_type_specifier" && !site.is_main(site.parent);
            one(Mistake::NarrowType, narrower_cpp(text).filter(|_| is_whole))
        }
        "type_cast_expression" => {
            let (value, to) = (site.field("value"), site.field("type"));
            one(
                Mistake::NarrowType,
                narrower_rust(to).map(|narrow| format!("{value} as {narrow} as {to}")),
            )
        }
        // The parser leaves a macro's body as text.
        "preproc_arg" if site.parent.kind() == "preproc_def" => {
            let mut all = literals::replacements(text.trim());
            all.extend(one(Mistake::NarrowType, narrower_cpp(text)));
            all
        }
        "not_operator" => one(Mistake::Operator, Some(site.field("argument").to_owned())),
        "expression_statement"
        | "break_statement"
        | "continue_statement"
        | "return_statement"
        | "delete_statement" => {
            one(Mistake::DroppedStatement, nothing(grammar, site).map(str::to_owned))
        }
        _ if is_range_bound(site) => {
            ["+", "-"].map(|sign| (Mistake::OffByOne, format!("({text}) {sign} 1"))).into()
        }
        _ => Vec::new(),
    }
}

fn operator_swaps(
    grammar: Grammar,
    parent: &str,
    operator: &str,
) -> &'static [(Mistake, &'static str)] {
    use Mistake::{Comparison, OffByOne, Operator};
    let is_binary = matches!(
        parent,
        "binary_expression" | "binary_operator" | "boolean_operator" | "comparison_operator"
    );
    // Rust's macros hold bare tokens, of which only some are surely operators.
    let in_macro =
        parent == "token_tree" && matches!(operator, "+" | "-" | "==" | "!=" | "<=" | ">=" | "%");
    let is_update = matches!(
        parent,
        "assignment_expression"
            | "compound_assignment_expr"
            | "augmented_assignment"
            | "update_expression"
    );
    match operator {
        "!" if parent == "unary_expression" => &[(Operator, "")],
        "-" if matches!(parent, "unary_expression" | "unary_operator") => &[(Operator, "")],
        ".." if parent == "range_expression" => &[(OffByOne, "..=")],
        "..=" if parent == "range_expression" => &[(OffByOne, "..")],
        _ if !(is_binary || in_macro || is_update) => &[],
        "<" => &[(OffByOne, "<="), (Comparison, ">")],
        "<=" => &[(OffByOne, "<"), (Comparison, ">=")],
        ">" => &[(OffByOne, ">="), (Comparison, "<")],
        ">=" => &[(OffByOne, ">"), (Comparison, "<=")],
        "==" => &[(Comparison, "!="), (Comparison, "<=")],
        "!=" => &[(Comparison, "=="), (Comparison, ">")],
        "in" => &[(Comparison, "not in")],
        "not in" => &[(Comparison, "in")],
        "is" => &[(Comparison, "is not")],
        "is not" => &[(Comparison, "is")],
        "+" => &[(Operator, "-")],
        "-" | "*" => &[(Operator, "+")],
        "/" | "//" | "**" => &[(Operator, "*")],
        "%" if grammar == Grammar::Python => &[(Operator, "//")],
        "%" => &[(Operator, "/")],
        "&&" => &[(Operator, "||")],
        "||" => &[(Operator, "&&")],
        "and" => &[(Operator, "or")],
        "or" => &[(Operator, "and")],
        "&" | "^" => &[(Operator, "|")],
        "|" => &[(Operator, "&")],
        "++" => &[(Operator, "--")],
        "--" => &[(Operator, "++")],
        "+=" => &[(Operator, "-="), (Operator, "=")],
        "-=" | "*=" => &[(Operator, "+=")],
        "/=" | "//=" => &[(Operator, "-=")],
        "|=" => &[(Operator, "^="), (Operator, "=")],
        "&=" | "^=" => &[(Operator, "|=")],
        "<<=" => &[(Operator, ">>=")],
        ">>=" => &[(Operator, "<<=")],
        // In C++ these are mostly streams, where a swap only wastes a compilation.
        "<<" if grammar != Grammar::Cpp => &[(Operator, ">>")],
        ">>" if grammar != Grammar::Cpp => &[(Operator, "<<")],
        _ => &[],
    }
}

fn opposite(name: &str) -> Option<String> {
    const PAIRS: [(&str, &str); 8] = [
        ("true", "false"),
        ("True", "False"),
        ("min", "max"),
        ("min_element", "max_element"),
        ("lower_bound", "upper_bound"),
        ("bisect_left", "bisect_right"),
        ("any", "all"),
        ("is_some", "is_none"),
    ];
    let mut both_ways = PAIRS.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]);
    both_ways.find(|(from, _)| *from == name).map(|(_, to)| to.to_owned())
}

fn is_called(site: &Site<'_>) -> bool {
    site.code.get(site.node.end_byte()) == Some(&b'(')
        && !matches!(
            site.parent.kind(),
            "function_declarator" | "function_item" | "function_definition"
        )
}

/// An argument of Python's `range`, which plays the part of a loop's comparison.
fn is_range_bound(site: &Site<'_>) -> bool {
    let callee = || site.parent.prev_sibling().map(|callee| site.text_of(callee));
    site.parent.kind() == "argument_list"
        && !matches!(site.node.kind(), "unary_operator" | "comment")
        && callee() == Some("range")
}

/// What stands in for the statement, if it can go.
fn nothing(grammar: Grammar, site: &Site<'_>) -> Option<&'static str> {
    let returns_value = site.node.kind() == "return_statement" && site.node.named_child_count() > 0;
    match grammar {
        Grammar::Python => (!returns_value).then_some("pass"),
        Grammar::Cpp => (!returns_value).then_some(";"),
        // Without a semicolon it is a whole `if` or loop.
        Grammar::Rust => site.text().ends_with(';').then_some(";"),
    }
}

fn narrower_cpp(name: &str) -> Option<String> {
    let words: Vec<_> = name.split_ascii_whitespace().collect();
    let narrow = match words.join(" ").as_str() {
        "__int128" | "__int128_t" => "long long",
        "long long" | "long long int" | "long" | "long int" | "ll" => "int",
        "unsigned long long" | "unsigned long long int" | "unsigned long" => "unsigned",
        "int" => "short",
        "unsigned" | "unsigned int" | "uint32_t" | "size_t" => "unsigned short",
        "int64_t" => "int32_t",
        "uint64_t" => "uint32_t",
        "int32_t" => "int16_t",
        "long double" => "double",
        "double" => "float",
        _ => return None,
    };
    Some(narrow.to_owned())
}

fn narrower_rust(name: &str) -> Option<&'static str> {
    Some(match name {
        "u128" => "u64",
        "i128" => "i64",
        "u64" => "u32",
        "i64" => "i32",
        "u32" | "usize" => "u16",
        "i32" | "isize" => "i16",
        "f64" => "f32",
        _ => return None,
    })
}

/// Rust converts nothing by itself, so a type narrowed in one place alone would not compile.
fn narrow_everywhere(sites: &[Site<'_>]) -> Vec<Change> {
    let mut changes = BTreeMap::new();
    for site in sites.iter().filter(|site| site.node.child_count() == 0 && site.text() != "usize") {
        if let Some(narrow) = narrower_rust(site.text()) {
            let new = Change { mistake: Mistake::NarrowType, spans: vec![], text: narrow.into() };
            changes.entry(narrow).or_insert(new).spans.push(site.node.byte_range());
        }
    }
    changes.into_values().collect()
}

#[cfg(test)]
mod tests {
    use judge_model::{Source, SourceFile};
    use proptest::prelude::*;

    use super::*;
    use crate::mutate::mutant;

    fn mutants(grammar: Grammar, code: &str) -> Vec<String> {
        let source = Source::new("a", vec![SourceFile::new("a", code)]);
        let all = mutant::all(&source, grammar);
        all.iter().map(|mutant| String::from_utf8(mutant.contents()).unwrap()).collect()
    }

    #[track_caller]
    fn assert_plants(grammar: Grammar, code: &str, mistakes: &[(&str, &str)]) {
        let all = mutants(grammar, code);
        for (right, wrong) in mistakes {
            assert!(all.contains(&code.replace(right, wrong)), "{wrong} is not among {all:#?}");
        }
    }

    #[test]
    fn every_kind_of_mistake_is_planted_in_cpp() {
        let code = "#define N 100005\nlong long a[N];\nint main() { for (auto i = 0; i < N; ++i) a[i] += min(i * 7, b); return 0; }";
        let mistakes = [
            ("100005", "100000"),
            ("long long", "int"),
            ("i < N", "i <= N"),
            ("i < N", "i > N"),
            ("+=", "="),
            ("min(", "max("),
            ("* 7", "+ 7"),
            ("7", "8"),
            ("a[i] += min(i * 7, b);", ";"),
        ];
        assert_plants(Grammar::Cpp, code, &mistakes);
    }

    #[test]
    fn every_kind_of_mistake_is_planted_in_rust() {
        let code = "fn f(n: u64) -> u64 { let mut a = vec![0; 4096]; for i in 0..n { a[i as usize] ^= !i; } a[n - 1] }";
        let mistakes = [
            ("u64", "u32"),
            ("4096", "2048"),
            ("0..n", "0..=n"),
            ("i as", "i as u16 as"),
            ("^=", "|="),
            ("!i", "i"),
            ("- 1", "- 0"),
            ("a[i as usize] ^= !i;", ";"),
        ];
        assert_plants(Grammar::Rust, code, &mistakes);
    }

    #[test]
    fn every_kind_of_mistake_is_planted_in_python() {
        let code = "for i in range(n):\n    if i not in seen and not i % 3:\n        total += i\n";
        let mistakes = [
            ("(n)", "((n) - 1)"),
            ("not in", "in"),
            ("and", "or"),
            ("not i %", "i %"),
            ("3", "2"),
            ("total += i", "pass"),
        ];
        assert_plants(Grammar::Python, code, &mistakes);
    }

    #[test]
    fn comments_strings_templates_and_assertions_are_left_alone() {
        let cpp = "// 1 < 2\nvector<char> v; int main() { assert(v.size() < 5); cin.tie(0); auto s = \"3 + 4\"; return 0; }";
        assert_eq!(mutants(Grammar::Cpp, cpp), [""; 0]);
        assert_eq!(mutants(Grammar::Python, "'''1 + 2'''\nassert a < 3  # 4\n"), [""; 0]);
    }

    proptest! {
        #[test]
        fn any_text_gives_distinct_mutants(code in "(0x|[0-9]{1,45}|1e999|int |u64| as |range|#define a|[-+<=(){};:é\n .'])*") {
            for grammar in [Grammar::Cpp, Grammar::Rust, Grammar::Python] {
                let all = mutants(grammar, &code);
                prop_assert_eq!(std::collections::HashSet::<&String>::from_iter(all.iter().chain([&code])).len(), all.len() + 1);
            }
        }
    }
}
