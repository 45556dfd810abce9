/* Reads `MEGABYTES SPACING` and prints that many numbers of mixed lengths.
   Spacing 0 ends each with LF, 1 with a space and 2 with CRLF. */
#include <stdio.h>

int main(void) {
    static char block[1300000];
    const char *separators[] = {"\n", " ", "\r\n"};
    unsigned megabytes, spacing;
    if (scanf("%u %u", &megabytes, &spacing) != 2 || spacing > 2) return 1;
    size_t size = 0, plain_size = 0;
    for (unsigned long state = 1; plain_size < 1000000;) {
        state = state * 6364136223846793005UL + 1442695040888963407UL;
        unsigned long number = (state >> 34) >> (state >> 20) % 28;
        size_t digits = (size_t)sprintf(block + size, "%lu", number);
        size += digits + (size_t)sprintf(block + size + digits, "%s", separators[spacing]);
        plain_size += digits + 1;
    }
    while (megabytes-- > 0) fwrite(block, 1, size, stdout);
    return 0;
}
