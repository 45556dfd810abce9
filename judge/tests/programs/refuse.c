/* refuse TRAITS UID PROGRAM ARGS...: runs a program as on another host, under another user id
   unless UID is 0. Each character of TRAITS is one way in which that host differs:

     n, l, s   it refuses namespaces, Landlock or seccomp
     1 to 9    its Landlock has this version
     a         it has no PR_GET_AUXV, as before Linux 6.4
     k         it kills a process that asks for namespaces
     e         it has no process to spare for one that asks for namespaces */
#include <grp.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/ioctl.h>

enum { LANDLOCK_CREATE_RULESET = 444, GET_AUXV = 0x41555856 };

/* Takes the action when the call's argument passes the test. Returns a listener, if it needs one. */
static int intercept(int call, int argument, int test, unsigned value, unsigned action) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args) + 8 * argument),
        BPF_JUMP(BPF_JMP | test | BPF_K, value, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, action),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
    int flags = action == SECCOMP_RET_USER_NOTIF ? SECCOMP_FILTER_FLAG_NEW_LISTENER : 0;
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)) exit(99);
    int listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &filter);
    if (listener < 0) exit(99);
    return listener;
}

static void refuse(int call, int error) { intercept(call, 0, BPF_JGE, 0, SECCOMP_RET_ERRNO | error); }

static void on_namespaces(unsigned action) { intercept(SYS_clone, 0, BPF_JSET, CLONE_NEWUSER, action); }

/* Leaves a child that answers every question for the version, and dies with this process. */
static void claim_landlock_version(int version) {
    int listener = intercept(LANDLOCK_CREATE_RULESET, 2, BPF_JEQ, 1, SECCOMP_RET_USER_NOTIF);
    pid_t parent = getpid();
    if (fork()) return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    while (getppid() == parent) {
        struct seccomp_notif question = {0};
        if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &question)) continue;
        struct seccomp_notif_resp answer = {.id = question.id, .val = version};
        ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
    }
    _exit(0);
}

int main(int argc, char **argv) {
    if (argc < 4) return 99;
    const char *traits = argv[1], *version = strpbrk(traits, "123456789");
    int program = open(argv[3], O_RDONLY | O_CLOEXEC), id = atoi(argv[2]);
    if (id && (setgroups(0, NULL) || setgid(id) || setuid(id))) return 99;
    if (version) claim_landlock_version(*version - '0');
    if (strchr(traits, 'a')) intercept(SYS_prctl, 0, BPF_JEQ, GET_AUXV, SECCOMP_RET_ERRNO | EINVAL);
    if (strchr(traits, 'k')) on_namespaces(SECCOMP_RET_KILL_PROCESS);
    if (strchr(traits, 'e')) on_namespaces(SECCOMP_RET_ERRNO | EAGAIN);
    if (strchr(traits, 'n')) on_namespaces(SECCOMP_RET_ERRNO | EPERM), refuse(SYS_unshare, EPERM);
    if (strchr(traits, 'l')) refuse(LANDLOCK_CREATE_RULESET, ENOSYS);
    if (strchr(traits, 's')) refuse(SYS_seccomp, ENOSYS);
    fexecve(program, argv + 3, environ);
    return 99;
}
