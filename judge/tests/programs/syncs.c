/* Preloaded, it makes each sync slow and adds a byte to the file `syncs`. While the file
   `no-syncs` exists, syncs fail. */
#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

int fsync(int file) {
    if (access("no-syncs", F_OK) == 0) {
        errno = EIO;
        return -1;
    }
    int count = open("syncs", O_WRONLY | O_APPEND);
    if (count >= 0 && write(count, ".", 1) == 1) usleep(300000);
    close(count);
    return syscall(SYS_fsync, file);
}

int fdatasync(int file) { return fsync(file); }
