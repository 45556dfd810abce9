#include "stats.h"

int mean(int a, int b) { return (a + b) / 2; }
int largest(int a, int b) { return a > b ? a : b; }
