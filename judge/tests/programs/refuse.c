/* refuse TRAITS UID PROGRAM ARGS...: runs a program as on another host, under another user id
   unless UID is 0. Each character of TRAITS is one way in which that host differs:

     n, l, s   it refuses namespaces, Landlock or seccomp
     1 to 9    its Landlock has this version
     u         something else already listens to its system calls
     a         it has no PR_GET_AUXV, as before Linux 6.4
     k         it kills a process that asks for namespaces
     e         it has no process to spare for one that asks for namespaces */
#include <grp.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>

enum { LANDLOCK_CREATE_RULESET = 444, GET_AUXV = 0x41555856 };

/* Takes the action when the call's argument passes the test. */
static void intercept(int call, int argument, int test, unsigned value, unsigned action) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args) + 8 * argument),
        BPF_JUMP(BPF_JMP | test | BPF_K, value, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, action),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter)) exit(99);
}

static void refuse(int call, int error) { intercept(call, 0, BPF_JGE, 0, SECCOMP_RET_ERRNO | error); }

static void on_namespaces(unsigned action) { intercept(SYS_clone, 0, BPF_JSET, CLONE_NEWUSER, action); }

/* Has old_landlock.c, built as this program's name with `.so`, answer for the kernel. */
static void claim_landlock_version(const char *own_name, char version) {
    char *library;
    if (asprintf(&library, "%s.so", realpath(own_name, NULL)) < 0) exit(99);
    setenv("LD_PRELOAD", library, 1);
    setenv("LANDLOCK_VERSION", (char[]){version, 0}, 1);
}

int main(int argc, char **argv) {
    if (argc < 4) return 99;
    const char *traits = argv[1], *version = strpbrk(traits, "123456789");
    int program = open(argv[3], O_RDONLY | O_CLOEXEC), id = atoi(argv[2]);
    if (id && (setgroups(0, NULL) || setgid(id) || setuid(id))) return 99;
    if (version) claim_landlock_version(argv[0], *version);
    if (strchr(traits, 'u')) intercept(SYS_seccomp, 1, BPF_JSET, SECCOMP_FILTER_FLAG_NEW_LISTENER, SECCOMP_RET_ERRNO | EBUSY);
    if (strchr(traits, 'a')) intercept(SYS_prctl, 0, BPF_JEQ, GET_AUXV, SECCOMP_RET_ERRNO | EINVAL);
    if (strchr(traits, 'k')) on_namespaces(SECCOMP_RET_KILL_PROCESS);
    if (strchr(traits, 'e')) on_namespaces(SECCOMP_RET_ERRNO | EAGAIN);
    if (strchr(traits, 'n')) on_namespaces(SECCOMP_RET_ERRNO | EPERM), refuse(SYS_unshare, EPERM);
    if (strchr(traits, 'l')) refuse(LANDLOCK_CREATE_RULESET, ENOSYS);
    if (strchr(traits, 's')) refuse(SYS_seccomp, ENOSYS);
    fexecve(program, argv + 3, environ);
    return 99;
}
