#include <stdio.h>

#include "../lib/add.h"

int main(void) { printf("%d\n", add(1, 2)); }
