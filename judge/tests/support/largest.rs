//! A problem for the tests of `stress` and `mutate`: print the largest of N ≤ 1000 numbers from 1 to 100000.

use super::Scratch;

const STEP: &str = "if (x > best) best = x;";

pub(crate) const RIGHT: &str = r#"#include <stdio.h>
#include <stdlib.h>
int main(void) {
    int n, x, best = 0;
    scanf("%d", &n);
    for (int i = 0; i < n; i++) {
        scanf("%d", &x);
        if (x > best) best = x;
    }
    printf("%d\n", best);
}
"#;

/// Takes a seed and, if given, N.
pub(crate) const GENERATOR: &str = r#"#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv) {
    srand(atoi(argv[1]));
    int n = argc > 2 ? atoi(argv[2]) : rand() % 10 + 1;
    printf("%d\n", n);
    while (n--) printf("%d%c", rand() % 100000 + 1, n ? ' ' : '\n');
}
"#;

const VALIDATOR: &str = r#"#include <stdio.h>
int main(void) {
    int n, x;
    if (scanf("%d", &n) != 1 || n < 1 || n > 1000 || getchar() != '\n') return 43;
    while (n--) if (scanf("%d", &x) != 1 || x < 1 || x > 100000 || getchar() != (n ? ' ' : '\n')) return 43;
    return getchar() == EOF ? 42 : 43;
}
"#;

/// A solution that does `step` for each number `x`.
pub(crate) fn solution(step: &str) -> String {
    RIGHT.replace(STEP, step)
}

/// Holds `gen.c`, `right.c` and `validator.c`.
pub(crate) fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("gen.c", GENERATOR).write("right.c", RIGHT).write("validator.c", VALIDATOR);
    scratch
}

/// Also holds `pack`, which has one weak test and no generator.
pub(crate) fn package() -> Scratch {
    let scratch = scratch();
    scratch
        .write(
            "pack/problem.yaml",
            "problem_format_version: 2025-09\nname: Largest\nlimits:\n  time_limit: 1\n",
        )
        .write("pack/input_validators/validator.c", VALIDATOR)
        .write("pack/submissions/accepted/right.c", RIGHT)
        .write("pack/data/secret/1.in", "3\n4 5 3\n")
        .write("pack/data/secret/1.ans", "5\n");
    scratch
}
