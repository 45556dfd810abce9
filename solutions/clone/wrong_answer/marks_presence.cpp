// Mistake: a leaf records that its value is present, not how often.
#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int BITS = 30;

struct Node {
    int children[2] = {0, 0};
    int count = 0;
};

// Node 0 is the empty trie. roots[i] counts the first i values of the line.
static std::vector<Node> nodes(1);
static std::vector<int> roots(1);

static int read_number() {
    int number;
    if (std::scanf("%d", &number) != 1) std::exit(1);
    return number;
}

static void append(int value) {
    int old = roots.back();
    roots.push_back(nodes.size());
    for (int bit = BITS - 1; bit >= 0; --bit) {
        const int side = value >> bit & 1;
        Node copy = nodes[old];
        old = copy.children[side];
        copy.children[side] = nodes.size() + 1;
        ++copy.count;
        nodes.push_back(copy);
    }
    Node leaf = nodes[old];
    leaf.count = 1;
    nodes.push_back(leaf);
}

static int kth_largest(int left, int right, int k) {
    int before = roots[left - 1], through = roots[right], value = 0;
    for (int bit = BITS - 1; bit >= 0; --bit) {
        const int larger =
            nodes[nodes[through].children[1]].count - nodes[nodes[before].children[1]].count;
        const int side = k <= larger;
        if (side == 0) k -= larger;
        value |= side << bit;
        before = nodes[before].children[side];
        through = nodes[through].children[side];
    }
    return value;
}

int main() {
    nodes.reserve(200000 * (BITS + 1) + 1);
    for (int remaining = read_number(); remaining > 0; --remaining) append(read_number());
    for (int remaining = read_number(); remaining > 0; --remaining) {
        const int type = read_number();
        if (type == 1) {
            append(read_number());
        } else if (type == 2) {
            roots.pop_back();
        } else {
            const int left = read_number();
            const int right = read_number();
            const int k = read_number();
            std::printf("%d\n", kth_largest(left, right, k));
        }
    }
}
