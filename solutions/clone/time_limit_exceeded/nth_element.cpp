// Mistake: linear-time selection for each query, which is 10^10 steps in all.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

static int read_number() {
    int number;
    if (std::scanf("%d", &number) != 1) std::exit(1);
    return number;
}

int main() {
    std::vector<int> line(read_number()), range;
    for (int& value : line) value = read_number();
    for (int remaining = read_number(); remaining > 0; --remaining) {
        const int type = read_number();
        if (type == 1) {
            line.push_back(read_number());
        } else if (type == 2) {
            line.pop_back();
        } else {
            const int left = read_number();
            const int right = read_number();
            range.assign(line.begin() + left - 1, line.begin() + right);
            const auto wanted = range.end() - read_number();
            std::nth_element(range.begin(), wanted, range.end());
            std::printf("%d\n", *wanted);
        }
    }
}
