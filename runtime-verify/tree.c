#include "runtime-verify/tree.h"

#include "support/file.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static int is_visible(const struct dirent *entry)
{
    return *entry->d_name != '.';
}

bool tree_list(Arena *arena, const char *folder, Strings *names, Error *error)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, is_visible, alphasort);
    if (count < 0)
        return error_set(error, "cannot read %s: %s", folder, strerror(errno));
    for (int i = 0; i < count; i++) {
        LIST_PUSH(arena, *names, arena_string(arena, entries[i]->d_name));
        free(entries[i]);
    }
    free((void *)entries);
    return true;
}

static bool copy(Arena *arena, const char *from, const char *to, Error *error)
{
    struct stat status;
    if (stat(from, &status) != 0)
        return error_set(error, "cannot read %s: %s", from, strerror(errno));
    if (!S_ISDIR(status.st_mode)) {
        size_t size_bytes;
        const char *data = file_read(arena, from, &size_bytes, error);
        return data && folder_make(path_folder(arena, to), error) && file_write(to, data, size_bytes, error);
    }
    Strings names = {0};
    bool ok = folder_make(to, error) && tree_list(arena, from, &names, error);
    for (size_t i = 0; ok && i < names.count; i++)
        ok = tree_copy(path_join(arena, from, names.items[i]), path_join(arena, to, names.items[i]), error);
    return ok;
}

bool tree_copy(const char *from, const char *to, Error *error)
{
    Arena scratch = {0};
    const bool ok = copy(&scratch, from, to, error);
    arena_release(&scratch);
    return ok;
}
