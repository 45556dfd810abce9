/* The interactor: counts down from the number in its input file, and wants each one back. */
#include <stdio.h>

int main(int argc, char **argv) {
    long number, heard;
    FILE *input = argc > 1 ? fopen(argv[1], "r") : NULL;
    if (input == NULL || fscanf(input, "%ld", &number) != 1) return 1;
    fclose(input);
    for (; number >= 0; number--) {
        printf("%ld\n", number);
        fflush(stdout);
        if (number > 0 && (scanf("%ld", &heard) != 1 || heard != number)) return 43;
    }
    return 42;
}
