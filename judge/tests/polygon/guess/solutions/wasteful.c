#include <stdio.h>
int main(void) {
    for (int guess = 0, right = 0; !right; guess++) {
        printf("%d\n", guess);
        fflush(stdout);
        if (scanf("%d", &right) != 1) break;
    }
}
