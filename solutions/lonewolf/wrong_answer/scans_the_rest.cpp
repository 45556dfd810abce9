// Mistake: stops halving at eight values and scans them, which takes 21 or 22
// queries when the wolf is among the last of them.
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
    const int value = ask(1, n);
    int low = 1, high = n;
    while (high - low >= 8) {
        const int middle = (low + high) / 2;
        if (ask(middle, middle) < value) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    while (ask(low, low) != value) ++low;
    std::printf("1 %d %d\n", value, low);
}
