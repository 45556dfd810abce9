/* Prints the number that it reads, after counting up to it. */
#include <stdio.h>

int main(void) {
    long target;
    volatile long count = 0;
    if (scanf("%ld", &target) != 1) return 1;
    while (count < target) count = count + 1;
    printf("%ld\n", count);
    return 0;
}
