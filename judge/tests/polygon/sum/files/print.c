#include <stdio.h>
int main(int argc, char **argv) {
    if (argc != 3) return fputs("needs two numbers\n", stderr), 3;
    printf("%s %s\n", argv[1], argv[2]);
}
