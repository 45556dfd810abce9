#include <stdio.h>

int main(void) {
    printf("%d\n",
#include "../1.ans"
    );
}
