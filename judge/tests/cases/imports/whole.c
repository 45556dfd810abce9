#include <stdio.h>
#include "lib/sum.c"

int main(void) {
    int a, b;
    scanf("%d %d", &a, &b);
    printf("%d\n", sum(a, b));
}
