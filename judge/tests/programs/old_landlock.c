/* A library to preload, by which Landlock seems to have the version in LANDLOCK_VERSION. */
#include <dlfcn.h>
#include <stdarg.h>

long syscall(long number, ...) {
    enum { LANDLOCK_CREATE_RULESET = 444, ASK_VERSION = 1 };
    long arg[6];
    va_list rest;
    va_start(rest, number);
    for (int index = 0; index < 6; index++) arg[index] = va_arg(rest, long);
    va_end(rest);
    if (number == LANDLOCK_CREATE_RULESET && arg[2] == ASK_VERSION) return atoi(getenv("LANDLOCK_VERSION"));
    long (*real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
    return real(number, arg[0], arg[1], arg[2], arg[3], arg[4], arg[5]);
}
