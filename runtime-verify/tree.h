// Lists and copies folders.
#ifndef CUVET_RUNTIME_VERIFY_TREE_H
#define CUVET_RUNTIME_VERIFY_TREE_H

#include "ir/error.h"
#include "runtime-verify/subject.h"

// Adds the names in the folder, in order, but for those that start with a dot.
bool tree_list(Arena *arena, const char *folder, Strings *names, Error *error);
// Copies a file, or a folder with all that tree_list finds in it, and makes the parents of `to`. Links are followed.
// `to` must not lie in `from`.
bool tree_copy(const char *from, const char *to, Error *error);

#endif
