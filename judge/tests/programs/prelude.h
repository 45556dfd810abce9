/* Included before every small C program that the tests write. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Spends this much CPU time in the calling thread. */
static inline void burn(long ms) {
    struct timespec now;
    do {
        for (volatile int i = 0; i < 100000; i++) {}
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    } while (now.tv_sec * 1000 + now.tv_nsec / 1000000 < ms);
}

static inline void *hold(size_t mib) {
    volatile char *memory = malloc(mib << 20);
    for (size_t i = 0; i < mib << 20; i += 4096) memory[i] = 1;
    return (void *)memory;
}

static inline void say(const char *line) {
    puts(line);
    fflush(stdout);
}

/* The next number on stdin, or -1. */
static inline int hear(void) {
    int number;
    return scanf("%d", &number) == 1 ? number : -1;
}

static inline void crash(void) { raise(SIGSEGV); }

/* Every loop ends by itself, should the judge fail to end it. */
static inline void spin(void) { burn(30000); }
static inline void hang(void) { sleep(120); }
