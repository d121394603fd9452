#include "support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_FILE_BYTES = 1 << 30, TEMPORARY_ATTEMPTS = 1000 };

static char *read_all(Arena *arena, int descriptor, size_t *size_bytes)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return NULL;
    // Two spare bytes: one for the NUL, one so that the end is seen without growing. A pipe's size reads as 0.
    size_t capacity = (size_t)status.st_size + 2, used = 0;
    char *data = NULL;
    for (; capacity <= MAX_FILE_BYTES; capacity = 2 * capacity + BUFSIZ) {
        char *grown = arena_alloc(arena, capacity);
        data = used ? memcpy(grown, data, used) : grown;
        while (used < capacity - 1) {
            ssize_t got = read(descriptor, data + used, capacity - 1 - used);
            if (got == 0) {
                *size_bytes = used;
                return data;
            }
            if (got < 0 && errno != EINTR)
                return NULL;
            used += got > 0 ? (size_t)got : 0;
        }
    }
    errno = EFBIG;
    return NULL;
}

char *file_read(Arena *arena, const char *path, size_t *size_bytes, Error *error)
{
    size_t unwanted;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    char *data = descriptor < 0 ? NULL : read_all(arena, descriptor, size_bytes ? size_bytes : &unwanted);
    if (!data)
        error_set(error, "cannot read '%s': %s", path, strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    return data;
}

// Returns 0 or an errno value, as do the next two.
static int write_and_close(int descriptor, const char *data, size_t size_bytes)
{
    int failure = 0;
    while (size_bytes && !failure) {
        ssize_t written = write(descriptor, data, size_bytes);
        if (written >= 0) {
            data += written;
            size_bytes -= (size_t)written;
        } else if (errno != EINTR) {
            failure = errno;
        }
    }
    return close(descriptor) != 0 && !failure ? errno : failure;
}

static int write_in_place(const char *path, const void *data, size_t size_bytes)
{
    int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    return descriptor < 0 ? errno : write_and_close(descriptor, data, size_bytes);
}

static int write_and_rename(const char *path, const struct stat *old, bool needs_owner, const void *data,
                            size_t size_bytes)
{
    Arena scratch = {0};
    const char *target = path_resolve(&scratch, path), *temporary = NULL;
    int descriptor = -1, failure = EEXIST;
    // mkstemp would ignore the umask.
    for (int attempt = 0; failure == EEXIST && attempt < TEMPORARY_ATTEMPTS; attempt++) {
        temporary = arena_format(&scratch, "%s/.cuvet-%d-%d.tmp", path_folder(&scratch, target), getpid(), attempt);
        descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        failure = descriptor < 0 ? errno : 0;
    }
    if (descriptor >= 0) {
        const bool has_owner = !old || fchown(descriptor, old->st_uid, old->st_gid) == 0;
        if (old)
            fchmod(descriptor, old->st_mode & ALLPERMS);
        failure = write_and_close(descriptor, data, size_bytes);
        if (!failure && needs_owner && !has_owner)
            failure = EPERM;
        if (!failure && rename(temporary, target) != 0)
            failure = errno;
        if (failure)
            unlink(temporary);
    }
    arena_release(&scratch);
    return failure;
}

// Room for the new bytes is taken first, so that a full disk leaves the old ones.
static int overwrite(const char *path, const void *data, size_t size_bytes)
{
    int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    if (descriptor < 0)
        return errno;
    int failure = size_bytes ? posix_fallocate(descriptor, 0, (off_t)size_bytes) : 0;
    if (!failure && ftruncate(descriptor, (off_t)size_bytes) != 0)
        failure = errno;
    if (!failure)
        return write_and_close(descriptor, data, size_bytes);
    close(descriptor);
    return failure;
}

static bool replace(const char *path, bool keeps_identity, const void *data, size_t size_bytes, Error *error)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    int failure;
    if (exists && !S_ISREG(old.st_mode)) {
        failure = write_in_place(path, data, size_bytes);
    } else {
        // An interrupt waits for the end, so that it leaves no temporary or half-written file behind.
        sigset_t all, before;
        sigfillset(&all);
        sigprocmask(SIG_BLOCK, &all, &before);
        bool is_linked = keeps_identity && exists && old.st_nlink > 1;
        failure = is_linked ? 0 : write_and_rename(path, exists ? &old : NULL, keeps_identity, data, size_bytes);
        if (is_linked || (keeps_identity && (failure == EPERM || failure == EACCES)))
            failure = overwrite(path, data, size_bytes);
        sigprocmask(SIG_SETMASK, &before, NULL);
    }
    return !failure || error_set(error, "cannot write '%s': %s", path, strerror(failure));
}

bool file_write(const char *path, const void *data, size_t size_bytes, Error *error)
{
    return replace(path, false, data, size_bytes, error);
}

bool file_rewrite(const char *path, const void *data, size_t size_bytes, Error *error)
{
    return file_is_read_only(path) ? error_set(error, "cannot write '%s': it is read-only", path)
                                   : replace(path, true, data, size_bytes, error);
}

bool file_is_read_only(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && (!(status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) || access(path, W_OK) != 0);
}

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool folder_make(const char *path, Error *error)
{
    Arena scratch = {0};
    char *partial = arena_format(&scratch, "%s/", path);
    int failure = 0;
    for (char *slash = strchr(partial + 1, '/'); slash && !failure; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(partial, ACCESSPERMS) != 0 && errno != EEXIST)
            failure = errno;
        *slash = '/';
    }
    if (!failure && !file_exists(partial))
        failure = errno;
    arena_release(&scratch);
    return !failure || error_set(error, "cannot make the folder '%s': %s", path, strerror(failure));
}

char *path_resolve(Arena *arena, const char *path)
{
    char resolved[PATH_MAX];
    if (realpath(path, resolved))
        return arena_string(arena, resolved);
    return getcwd(resolved, sizeof resolved) ? path_join(arena, resolved, path) : arena_string(arena, path);
}

char *path_folder(Arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return arena_string(arena, ".");
    return arena_format(arena, "%.*s", slash == path ? 1 : (int)(slash - path), path);
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_join(Arena *arena, const char *folder, const char *path)
{
    if (*path == '/' || !*folder)
        return arena_string(arena, path);
    return arena_format(arena, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", path);
}

const char *path_inside(const char *folder, const char *path)
{
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(folder, path, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
}

bool path_leaves_by_link(Arena *arena, const char *path, const char *home)
{
    for (size_t length = strlen(path); length; length--) {
        if (path[length] && path[length] != '/')
            continue;
        const char *part = arena_format(arena, "%.*s", (int)length, path);
        struct stat status;
        if (lstat(part, &status) != 0 || !S_ISLNK(status.st_mode))
            continue;
        const char *target = path_resolve(arena, part);
        if (strcmp(target, home) != 0 && !path_inside(home, target) &&
            !path_inside(path_resolve(arena, path_folder(arena, part)), target))
            return true;
    }
    return false;
}
