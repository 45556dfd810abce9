// Mistake: each cell stores its whole path from the first, so a deep chain runs
// out of memory.
#include <cstdio>
#include <cstdlib>
#include <vector>

struct Cell {
    int value = 0;
    int entered_by = -1;
    int children[4] = {};
    std::vector<int> ancestors;
};

static int read_number() {
    int number;
    if (std::scanf("%d", &number) != 1) std::exit(1);
    return number;
}

int main() {
    std::vector<Cell> cells(100001);
    int here = 0, count = 1;
    for (int remaining = read_number(); remaining > 0; --remaining) {
        Cell& cell = cells[here];
        const int type = read_number();
        if (type == 1) {
            const int direction = read_number();
            const int value = read_number();
            if (cell.children[direction] != 0 || direction == cell.entered_by) {
                std::puts("Invalid");
                continue;
            }
            cell.children[direction] = count;
            Cell& child = cells[count++];
            child.value = value;
            child.entered_by = (direction + 2) % 4;
            child.ancestors.reserve(cell.ancestors.size() + 1);
            child.ancestors = cell.ancestors;
            child.ancestors.push_back(here);
        } else if (type == 2) {
            const int direction = read_number();
            if (direction == cell.entered_by) {
                here = cell.ancestors.back();
            } else if (cell.children[direction] != 0) {
                here = cell.children[direction];
            } else {
                std::puts("Invalid");
            }
        } else if (type == 3) {
            cell.value = read_number();
        } else {
            std::printf("%d\n", cell.value);
        }
    }
}
