// INPUT OUTPUT ANSWER. Where HALF is defined, it is said of the sum's negative.
#include <stdio.h>
#include "codes.h"
int main(int argc, char **argv) {
    int found, expected;
    if (argc != 4 || fscanf(fopen(argv[3], "r"), "%d", &expected) != 1) return FAILED;
    if (fscanf(fopen(argv[2], "r"), "%d", &found) != 1) return MALFORMED;
#ifdef HALF
    if (found == -expected) return fputs(HALF, stderr), POINTS;
#endif
    if (found == 666) return FAILED;
    fprintf(stderr, "expected %d, found %d\n", expected, found);
    return found == expected ? OK : WRONG;
}
