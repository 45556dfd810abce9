// Mistake: takes any non-zero XOR of the left half for the wolf, although the half
// may end in the middle of a pair.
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
    int low = 1, high = read_number();
    while (low < high) {
        const int middle = (low + high) / 2;
        if (ask(low, middle) != 0) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    const int value = ask(low, low);
    std::printf("1 %d %d\n", value, low);
}
