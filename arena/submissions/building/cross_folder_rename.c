/* Landlock's first version refuses to rename or to link a file into another folder, even inside a build's own folder.
 * rustc does that for every library. A build on such a kernel loads these functions, which copy the file instead. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Return whether the last call failed only because a plain file was to go into another folder. */
static int was_refused(int folder, const char *path, struct stat *status) {
    return errno == EXDEV && fstatat(folder, path, status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG(status->st_mode);
}

static int copy(int from_folder, const char *from, int to_folder, const char *to, mode_t mode) {
    int source = openat(from_folder, from, O_RDONLY | O_CLOEXEC);
    if (source < 0) return -1;
    int target = openat(to_folder, to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode & 0777);
    ssize_t copied = -1;
    if (target >= 0) {
        do copied = sendfile(target, source, NULL, 1 << 30); while (copied > 0);
    }
    int error = errno;
    close(source);
    if (target >= 0) close(target);
    errno = error;
    return copied == 0 ? 0 : -1;
}

int rename(const char *from, const char *to) {
    struct stat status;
    if (renameat(AT_FDCWD, from, AT_FDCWD, to) == 0) return 0;
    if (!was_refused(AT_FDCWD, from, &status)) return -1;
    unlink(to);
    return copy(AT_FDCWD, from, AT_FDCWD, to, status.st_mode) == 0 ? unlink(from) : -1;
}

int linkat(int from_folder, const char *from, int to_folder, const char *to, int flags) {
    struct stat status;
    if (syscall(SYS_linkat, from_folder, from, to_folder, to, flags) == 0) return 0;
    return was_refused(from_folder, from, &status) ? copy(from_folder, from, to_folder, to, status.st_mode) : -1;
}

int link(const char *from, const char *to) {
    return linkat(AT_FDCWD, from, AT_FDCWD, to, 0);
}
