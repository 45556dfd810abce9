// Mistake: the upper bound is one too low, so a wolf at the end is never found.
#include <cstdio>
#include <cstdlib>

static int read_number() {
    int number;
    if (std::scanf("%d", &number) != 1) std::exit(0);
    return number;
}

static int ask(int left, int right) {
    std::printf("0 %d %d\n", left, right);
    std::fflush(stdout);
    return read_number();
}

int main() {
    const int n = read_number();
    int low = 0, high = n / 2 - 1;  // bounds on the number of pairs before the wolf
    while (low < high) {
        const int pairs = (low + high + 1) / 2;
        if (ask(1, 2 * pairs) == 0) {
            low = pairs;
        } else {
            high = pairs - 1;
        }
    }
    const int position = 2 * low + 1;
    const int value = ask(position, position);
    std::printf("1 %d %d\n", value, position);
}
