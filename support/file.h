// Whole files and folders. Every error names the path and the cause.
#ifndef CUVET_SUPPORT_FILE_H
#define CUVET_SUPPORT_FILE_H

#include "ir/arena.h"
#include "ir/error.h"

// The file's bytes with a NUL after them, or NULL. `size_bytes` may be NULL.
char *file_read(Arena *arena, const char *path, size_t *size_bytes, Error *error);
// Replaces the file in one step, so that a reader, a kill or a full disk finds the old bytes or the new. A link is
// followed and permissions are kept. A device or a pipe is written in place.
bool file_write(const char *path, const void *data, size_t size_bytes, Error *error);
// Changes the bytes of a user's file and nothing else about it. That takes one step too, unless the file has other hard
// links or an owner that a new file cannot be given; then it is written in place. A read-only file is an error.
bool file_rewrite(const char *path, const void *data, size_t size_bytes, Error *error);
// Also for root, which could write it all the same.
bool file_is_read_only(const char *path);
bool file_exists(const char *path);

// Makes the folder and its parents; one that exists is fine.
bool folder_make(const char *path, Error *error);
// A new private folder under $TMPDIR, or NULL. An interrupt removes it.
char *folder_make_temporary(Arena *arena, Error *error);
// Removes the folder and what it holds, as far as it can. Links are not followed.
void folder_remove(const char *path);

// Absolute, with links resolved. A path that does not exist is only made absolute.
char *path_resolve(Arena *arena, const char *path);
// The folder that holds `path`; "." for a bare name.
char *path_folder(Arena *arena, const char *path);
// The last component, pointing into `path`.
const char *path_name(const char *path);
// `path` itself when it is absolute.
char *path_join(Arena *arena, const char *folder, const char *path);
// The part of `path` below `folder`, pointing into `path`; NULL when it is not inside. Both are resolved already.
const char *path_inside(const char *folder, const char *path);
// Whether the way to the file follows a link whose target is neither in the link's own folder nor in `home`, which is
// resolved already.
bool path_leaves_by_link(Arena *arena, const char *path, const char *home);

#endif
