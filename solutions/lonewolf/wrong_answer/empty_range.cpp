// Mistake: asks about the prefix before the candidate even when that is empty.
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
    int low = 0, high = n / 2, best = 0;
    while (low <= high) {
        const int pairs = (low + high) / 2;
        if (ask(1, 2 * pairs) == 0) {
            best = pairs;
            low = pairs + 1;
        } else {
            high = pairs - 1;
        }
    }
    const int position = 2 * best + 1;
    const int value = ask(position, position);
    std::printf("1 %d %d\n", value, position);
}
