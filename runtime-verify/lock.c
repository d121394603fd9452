#include "runtime-verify/lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

int lock_take(const char *path, bool waits)
{
    const int lock = open(path, O_CREAT | O_RDWR | O_CLOEXEC, 0644);
    if (lock < 0 || flock(lock, waits ? LOCK_EX : LOCK_EX | LOCK_NB) == 0)
        return lock;
    close(lock);
    return -1;
}

void lock_release(int lock)
{
    if (lock >= 0)
        close(lock);
}
