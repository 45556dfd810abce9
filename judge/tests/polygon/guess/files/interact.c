// INPUT OUTPUT. Says whether each guess is right, and writes down how many there were.
#include <stdio.h>
int main(int argc, char **argv) {
    int secret, guess, guesses = 0;
    if (argc < 3 || fscanf(fopen(argv[1], "r"), "%d", &secret) != 1) return 3;
    do {
        if (scanf("%d", &guess) != 1) return 2;
        printf("%d\n", guess == secret);
        fflush(stdout);
        guesses++;
    } while (guess != secret);
    fprintf(fopen(argv[2], "w"), "%d\n", guesses);
}
