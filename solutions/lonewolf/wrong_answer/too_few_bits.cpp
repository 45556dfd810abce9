// Mistake: the first jump is 2^15 positions, so it never gets past position
// 65,535.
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
    int before = 0;
    for (int jump = 1 << 15; jump >= 2; jump /= 2) {
        if (before + jump < n && ask(1, before + jump) == 0) before += jump;
    }
    const int value = ask(before + 1, before + 1);
    std::printf("1 %d %d\n", value, before + 1);
}
