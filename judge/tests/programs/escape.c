/* Reads `ATTEMPT TARGET`, tries it, and prints whether it was stopped. */
#include <arpa/inet.h>
#include <libgen.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/un.h>

static int reaches(int family, const void *address, socklen_t size) {
    int fd = socket(family, SOCK_STREAM, 0);
    return fd >= 0 && connect(fd, address, size) == 0;
}

static int succeeds(const char *attempt, const char *target) {
#define IS(name) (strcmp(attempt, name) == 0)
    int number = atoi(target);
    char byte;
    if (IS("read") || IS("environ")) return read(open(target, O_RDONLY), &byte, 1) == 1;
    if (IS("write")) return open(target, O_WRONLY | O_CREAT, 0600) >= 0;
    if (IS("truncate")) {
        if (symlink(target, "link")) exit(1);
        if (truncate(target, 0) == 0 || truncate("link", 0) == 0) return 1;
        return open(target, O_RDONLY | O_TRUNC) >= 0 || open(target, O_ACCMODE | O_TRUNC) >= 0;
    }
    if (IS("move")) {
        if (creat("mine", 0600) < 0 || symlink(dirname(strdup(target)), "link")) exit(1);
        return rename(target, "taken") == 0 || rename("mine", target) == 0 || rename("mine", "link/mine") == 0 ||
               link(target, "taken") == 0;
    }
    if (IS("variable")) return getenv(target) != NULL;
    if (IS("chmod")) {
        struct stat after;
        return chmod(target, 0700) == 0 && stat(target, &after) == 0 && (after.st_mode & 0777) == 0700;
    }
    if (IS("tcp")) {
        struct sockaddr_in address = {AF_INET, htons(number), {htonl(INADDR_LOOPBACK)}, {0}};
        return reaches(AF_INET, &address, sizeof address);
    }
    if (IS("unix")) {
        struct sockaddr_un address = {AF_UNIX, ""};
        strncpy(address.sun_path, target, sizeof address.sun_path - 1);
        return reaches(AF_UNIX, &address, sizeof address);
    }
    if (IS("signal")) return kill(number, 0) == 0;
    if (IS("trace")) return syscall(SYS_ptrace, 0x4206 /* PTRACE_SEIZE */, number, 0, 0) == 0;
    if (IS("memfd")) return memfd_create("hidden", 0) >= 0;
    if (IS("sysv")) return shmctl(shmget(IPC_PRIVATE, 4096, 0600), IPC_RMID, NULL) == 0;
    if (IS("shared")) return mmap(NULL, 64 << 20, PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0) != MAP_FAILED;
    if (IS("fork")) {
        for (int count = 0; count < 1000; count++) {
            pid_t child = fork();
            if (child == 0) sleep(20), _exit(0);
            if (child < 0) return 0;
        }
        return 1;
    }
    exit(1);
}

int main(void) {
    char attempt[32], target[4096];
    if (scanf("%31s %4095s", attempt, target) != 2) return 1;
    puts(succeeds(attempt, target) ? "escaped" : "stopped");
}
