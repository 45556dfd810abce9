/* refuse LAYERS UID PROGRAM ARGS...: runs a program as on a host that refuses
   namespaces (n), Landlock (l) or seccomp (s), under another user id unless UID is 0. */
#include <grp.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>

static void refuse(int call, unsigned flags, int error) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args)),
        BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, flags, 0, flags != 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter)) exit(99);
}

int main(int argc, char **argv) {
    enum { LANDLOCK_CREATE_RULESET = 444 };
    if (argc < 4) return 99;
    int program = open(argv[3], O_RDONLY | O_CLOEXEC), id = atoi(argv[2]);
    if (id && (setgroups(0, NULL) || setgid(id) || setuid(id))) return 99;
    if (strchr(argv[1], 'n')) refuse(SYS_clone, CLONE_NEWUSER, EPERM), refuse(SYS_unshare, 0, EPERM);
    if (strchr(argv[1], 'l')) refuse(LANDLOCK_CREATE_RULESET, 0, ENOSYS);
    if (strchr(argv[1], 's')) refuse(SYS_seccomp, 0, ENOSYS);
    fexecve(program, argv + 3, environ);
    return 99;
}
