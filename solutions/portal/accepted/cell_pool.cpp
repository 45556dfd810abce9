// Takes cells from a pool, and links them by index.
#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int NONE = -1;

struct Cell {
    int value = 0;
    int portals[4] = {NONE, NONE, NONE, NONE};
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
        const int type = read_number();
        if (type == 1) {
            const int direction = read_number();
            const int value = read_number();
            if (cells[here].portals[direction] != NONE) {
                std::puts("Invalid");
                continue;
            }
            const int created = count++;
            cells[created].value = value;
            cells[created].portals[(direction + 2) % 4] = here;
            cells[here].portals[direction] = created;
        } else if (type == 2) {
            const int next = cells[here].portals[read_number()];
            if (next == NONE) {
                std::puts("Invalid");
            } else {
                here = next;
            }
        } else if (type == 3) {
            cells[here].value = read_number();
        } else {
            std::printf("%d\n", cells[here].value);
        }
    }
}
