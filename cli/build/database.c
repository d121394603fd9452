#include "cli/build/database.h"

#include "cli/build/flags.h"
#include "support/file.h"
#include "support/process.h"

#include <jansson.h>
#include <string.h>
#include <sys/stat.h>

static bool read_entry(Arena *arena, const json_t *object, const char *folder, DatabaseEntry *entry)
{
    const char *directory = json_string_value(json_object_get(object, "directory"));
    const char *file = json_string_value(json_object_get(object, "file"));
    const char *command = json_string_value(json_object_get(object, "command"));
    const json_t *arguments = json_object_get(object, "arguments");
    if (!directory || !file || (!command && !json_is_array(arguments)))
        return false;
    *entry = (DatabaseEntry){.directory = path_join(arena, folder, arena_string(arena, directory))};
    entry->file = path_join(arena, entry->directory, arena_string(arena, file));
    if (!json_is_array(arguments))
        entry->command = flags_split(arena, command);
    for (size_t i = 0; i < json_array_size(arguments); i++) {
        const char *word = json_string_value(json_array_get(arguments, i));
        if (!word)
            return false;
        LIST_PUSH(arena, entry->command, arena_string(arena, word));
    }
    return true;
}

bool database_parse(Arena *arena, const char *text, size_t size_bytes, const char *folder, Database *out, Error *error)
{
    json_error_t cause;
    json_t *entries = json_loadb(text, size_bytes, 0, &cause);
    if (!entries)
        return error_set(error, "line %d: %s", cause.line, cause.text);
    *out = (Database){0};
    bool ok = json_is_array(entries) || error_set(error, "it is not a list of commands");
    for (size_t i = 0; ok && i < json_array_size(entries); i++) {
        DatabaseEntry entry;
        if (read_entry(arena, json_array_get(entries, i), folder, &entry))
            LIST_PUSH(arena, *out, entry);
        else
            ok = error_set(error, "entry %zu needs \"directory\", \"file\", and \"command\" or \"arguments\"", i + 1);
    }
    json_decref(entries);
    return ok;
}

// PyTorch's setup.py and load() leave only this. Ninja lists its commands and runs none.
static bool read_ninja(Arena *arena, const char *path, Database *out, Error *error)
{
    const char *folder = path_resolve(arena, path_folder(arena, path));
    Process ninja = {.argv = (const char *const[]){"ninja", "-C", folder, "-f", path_name(path), "-t", "compdb", NULL},
                     .limit_seconds = 60};
    Error cause;
    if (!process_run(arena, &ninja))
        return error_set(error, "ninja, which must be on PATH, could not list the commands of '%s'\n%s", path,
                         ninja.errors ? ninja.errors : "");
    return database_parse(arena, ninja.output, strlen(ninja.output), folder, out, &cause) ||
           error_set(error, "ninja's list of the commands of '%s' cannot be read: %s", path, cause.message);
}

bool database_read(Arena *arena, const char *build, Database *out, Error *error)
{
    struct stat status;
    const bool is_file = stat(build, &status) == 0 && !S_ISDIR(status.st_mode);
    const char *path = is_file ? build : path_join(arena, build, "compile_commands.json");
    const char *ninja = is_file ? build : path_join(arena, build, "build.ninja"), *suffix = strrchr(ninja, '.');
    if (is_file ? suffix && strcmp(suffix, ".ninja") == 0 : !file_exists(path) && file_exists(ninja))
        return read_ninja(arena, ninja, out, error);
    Error cause;
    size_t size_bytes;
    const char *text = file_read(arena, path, &size_bytes, &cause);
    if (!text)
        return error_set(error,
                         "%s\nTo make a compile database, configure CMake with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, "
                         "or run any other build as 'bear -- make'.",
                         cause.message);
    return database_parse(arena, text, size_bytes, path_resolve(arena, path_folder(arena, path)), out, &cause) ||
           error_set(error, "'%s' is not a compile database: %s", path, cause.message);
}
