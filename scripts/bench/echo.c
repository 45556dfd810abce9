/* The solution of a dialogue: repeats each number until 0. */
#include <stdio.h>

int main(void) {
    long number;
    while (scanf("%ld", &number) == 1 && number != 0) {
        printf("%ld\n", number);
        fflush(stdout);
    }
    return 0;
}
