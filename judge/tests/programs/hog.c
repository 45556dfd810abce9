/* Reads the name of a resource, takes a bounded amount of it, and prints `ok`. */

static void touch(size_t mib, size_t step) {
    volatile char *memory = malloc(mib << 20);
    for (size_t at = 0; at < mib << 20; at += step) memory[at] = 1;
}

/* Four children each take this much, and hold it together for two seconds. */
static void in_children(size_t mib) {
    int ready[2];
    char byte = 0;
    if (pipe(ready)) exit(1);
    for (int child = 0; child < 4; child++) {
        if (fork()) continue;
        touch(mib, 4096);
        if (write(ready[1], &byte, 1) == 1) sleep(30);
        _exit(0);
    }
    for (int child = 0; child < 4; child++)
        if (read(ready[0], &byte, 1) != 1) exit(1);
    sleep(2);
}

int main(void) {
    char name[32];
    if (scanf("%31s", name) != 1) return 1;
#define IS(resource) (strcmp(name, resource) == 0)
    if (IS("memory")) touch(160, 4096), sleep(1);
    if (IS("processes")) in_children(40);
    /* The children share these pages, which count once. */
    if (IS("shared")) touch(40, 4096), in_children(0);
    /* With huge pages, each of these bytes would cost 2 MiB. */
    if (IS("sparse")) touch(512, 2 << 20);
    if (IS("output"))
        for (int line = 0; line < 4096; line++) printf("%1000s\n", "");
    if (IS("time"))
        while (clock() < 20 * CLOCKS_PER_SEC)
            for (volatile int turn = 0; turn < 1000000; turn++) {}
    if (IS("orphan")) {
        prctl(PR_SET_NAME, "hog-orphan");
        if (fork() == 0) setsid(), sleep(30), _exit(0);
    }
    puts("ok");
}
