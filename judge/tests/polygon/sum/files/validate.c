// In the group small, the first number is at most 10.
#include <stdio.h>
#include <string.h>
#include "codes.h"
int main(int argc, char **argv) {
    int a, b, most = 1000;
    for (int i = 1; i + 1 < argc; i++)
        if (!strcmp(argv[i], "--group") && !strcmp(argv[i + 1], "small")) most = 10;
    if (scanf("%d %d", &a, &b) == 2 && a <= most && getchar() == '\n' && getchar() == EOF) return OK;
    fputs("not two small numbers\n", stderr);
    return FAILED;
}
