// Mistake: the special case for N = 1 does not flush its query, so both sides
// wait.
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
    if (n == 1) {
        std::printf("0 1 1\n");
        std::printf("1 %d 1\n", read_number());
        return 0;
    }
    int low = 0, high = n / 2;  // bounds on the number of pairs before the wolf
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
