/* Landlock's first version refuses to rename a file into another folder, even inside a build's own folder. rustc does
 * that for every library. A build on such a kernel loads this `rename`, which copies the file instead, as `mv` does. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

int rename(const char *from, const char *to) {
    struct stat status;
    if (renameat(AT_FDCWD, from, AT_FDCWD, to) == 0) return 0;
    if (errno != EXDEV || lstat(from, &status) != 0 || !S_ISREG(status.st_mode)) return -1;

    int source = open(from, O_RDONLY | O_CLOEXEC);
    if (source < 0) return -1;
    unlink(to);
    int target = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, status.st_mode & 0777);
    ssize_t copied = -1;
    if (target >= 0) {
        do copied = sendfile(target, source, NULL, 1 << 30); while (copied > 0);
    }
    int error = errno;
    close(source);
    if (target >= 0) close(target);
    errno = error;
    return copied == 0 ? unlink(from) : -1;
}
