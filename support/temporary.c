// Temporary folders, which go when a signal ends the process that made them.
#include "support/file.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_LIVE_FOLDERS = 8, WALK_DESCRIPTORS = 16 };

static struct {
    volatile pid_t owner; // a forked copy does not remove its parent's
    char path[PATH_MAX];
} live[MAX_LIVE_FOLDERS];

// A handler may not walk a folder, since that allocates.
static void remove_and_end(int number)
{
    for (size_t i = 0; i < COUNT(live); i++) {
        const pid_t remover = live[i].owner == getpid() ? fork() : -1;
        if (!remover) {
            execl("/bin/rm", "rm", "-rf", "--", live[i].path, (char *)NULL);
            _exit(EXIT_FAILURE);
        }
        if (remover > 0)
            waitpid(remover, NULL, 0);
    }
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

static void remove_on_signal(const char *path)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    for (size_t i = 0; i < COUNT(endings); i++) {
        struct sigaction action;
        if (sigaction(endings[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL)
            sigaction(endings[i], &(struct sigaction){.sa_handler = remove_and_end}, NULL);
    }
    for (size_t i = 0; i < COUNT(live); i++) {
        if (live[i].owner != getpid()) {
            (void)snprintf(live[i].path, sizeof live[i].path, "%s", path);
            live[i].owner = getpid();
            return;
        }
    }
}

char *folder_make_temporary(Arena *arena, Error *error)
{
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : P_tmpdir;
    char *path = path_join(arena, path_resolve(arena, parent), "cuvet-XXXXXX");
    if (mkdtemp(path)) {
        remove_on_signal(path);
        return path;
    }
    error_set(error, "cannot make a folder in '%s': %s", parent, strerror(errno));
    return NULL;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    (void)remove(path);
    return 0;
}

void folder_remove(const char *path)
{
    nftw(path, remove_entry, WALK_DESCRIPTORS, FTW_DEPTH | FTW_PHYS);
    for (size_t i = 0; i < COUNT(live); i++)
        if (!strcmp(live[i].path, path))
            live[i].owner = 0;
}
