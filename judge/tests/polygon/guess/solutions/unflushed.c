#include <stdio.h>
int main(void) {
    for (int guess = 1, right = 0; !right; guess++) {
        printf("%d\n", guess);
        if (scanf("%d", &right) != 1) break;
    }
}
