// The XOR of the whole array is the lone value. As the array is sorted, an
// ordinary binary search then finds its position: 18 queries at most.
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
    while (low < high) {
        const int middle = (low + high) / 2;
        if (ask(middle, middle) < value) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    std::printf("1 %d %d\n", value, low);
}
