// INPUT OUTPUT ANSWER. Allows no more guesses than the main solution took.
#include <stdio.h>
int main(int argc, char **argv) {
    int taken, allowed;
    if (argc != 4 || fscanf(fopen(argv[2], "r"), "%d", &taken) != 1) return 3;
    if (fscanf(fopen(argv[3], "r"), "%d", &allowed) != 1) return 3;
    fprintf(stderr, "%d guesses of %d\n", taken, allowed);
    return taken > allowed;
}
