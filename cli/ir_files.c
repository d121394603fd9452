#include "cli/ir_files.h"

#include "ir/gpu.h"
#include "support/file.h"

#include <string.h>

#define HOST "host"

bool ir_file_is_named(const char *path)
{
    const char *suffix = strrchr(path, '.');
    return suffix && strcmp(suffix, ".ir") == 0;
}

static void record_failure(Log *log, const char *file, const char *prefix, const Error *error)
{
    Arena *arena = &log->results.arena;
    LIST_PUSH(arena, log->failures, (Note){{.file = file}, arena_format(arena, "%s%s", prefix, error->message)});
}

void ir_file_load(Arena *arena, Spool *spool, const char *path, Words architectures, SavedUnits *units, Log *log)
{
    Error error;
    Arena scratch = {0};
    size_t size_bytes;
    const char *text = file_read(&scratch, path, &size_bytes, &error);
    IrPool pool = {.arena = &scratch};
    const IrUnit *ir = text ? ir_parse_into(&pool, IR_OUTLINE, text, size_bytes, &error) : NULL;
    SavedUnit unit = {.file = ir ? arena_string(arena, ir->module.file) : NULL,
                      .ir = ir ? spool_keep(spool, text, size_bytes) : NULL};
    ir_pool_close(&pool);
    arena_release(&scratch);
    if (!unit.file) {
        record_failure(log, path_resolve(arena, path), "not analysed: ", &error);
        return;
    }
    char *stem = arena_string(arena, path_name(path));
    *strrchr(stem, '.') = '\0';
    const char *dot = strrchr(stem, '.'), *named = dot ? dot + 1 : "";
    if (strcmp(named, HOST) == 0 || !architectures.count) {
        const char *unnamed = strcmp(named, HOST) == 0 ? NULL : DEFAULT_ARCHITECTURE;
        unit.architecture = gpu_find(named) ? named : unnamed;
        LIST_PUSH(arena, *units, unit);
        return;
    }
    for (size_t i = 0; i < architectures.count; i++) {
        unit.architecture = architectures.items[i];
        LIST_PUSH(arena, *units, unit);
    }
}

void ir_file_save(const char *folder, const char *root, const SavedUnit *unit, Log *log)
{
    Error error;
    Arena scratch = {0};
    const char *inside = path_inside(root, unit->file);
    const char *path = arena_format(&scratch, "%s/%s.%s.ir", folder, inside ? inside : unit->file + 1,
                                    unit->architecture ? unit->architecture : HOST);
    if (!folder_make(path_folder(&scratch, path), &error) || !file_write(path, unit->ir, strlen(unit->ir), &error))
        record_failure(log, NULL, "", &error);
    arena_release(&scratch);
}
