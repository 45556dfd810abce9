// Writes a file for each argument, named by it.
#include <stdio.h>
int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) fprintf(fopen(argv[i], "w"), "%s 100\n", argv[i]);
}
