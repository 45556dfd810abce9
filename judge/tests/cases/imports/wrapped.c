// whole.c has a main of its own, and what it includes must not be compiled twice.
#define main solve
#include "whole.c"
#undef main

int main(void) {
    solve();
    return 0;
}
