// compile_commands.json, as CMake and Bear write it.
#ifndef CUVET_CLI_BUILD_DATABASE_H
#define CUVET_CLI_BUILD_DATABASE_H

#include "cli/build/front.h"

typedef struct {
    const char *directory;
    const char *file; // joined to `directory`
    Words command;
} DatabaseEntry;

typedef LIST(DatabaseEntry) Database;

// A relative directory is taken from `folder`. Reads no file.
bool database_parse(Arena *arena, const char *text, size_t size_bytes, const char *folder, Database *out, Error *error);
// `build` is the database or its folder. When there is none, `error` says how to make one.
bool database_read(Arena *arena, const char *build, Database *out, Error *error);

#endif
