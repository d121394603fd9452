#include "cli/lsp/run.h"

#include "cli/analysis.h"
#include "cli/lsp/results.h"
#include "support/file.h"

#include <fnmatch.h>
#include <string.h>

// A larger program is for `cuvet check`.
enum { MAX_PROGRAM_UNITS = 100 };

static const char *member(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static bool is_header(const char *path)
{
    return !fnmatch("*.@(cuh|h|hh|hpp|hxx|inl|inc)", path, FNM_EXTMATCH);
}

static const char *find_database(Arena *arena, const char *path)
{
    static const char *const names[] = {"compile_commands.json", "build/compile_commands.json"};
    for (const char *folder = path; strcmp(folder, "/") != 0;) {
        folder = path_folder(arena, folder);
        for (size_t i = 0; i < COUNT(names); i++)
            if (file_exists(path_join(arena, folder, names[i])))
                return path_join(arena, folder, names[i]);
    }
    return NULL;
}

// The unit of the file, or for a header one that names it.
static const Unit *unit_for(Analysis *analysis, const char *path)
{
    const Unit *found = NULL;
    for (size_t i = 0; i < analysis->units.count; i++) {
        const Unit *unit = &analysis->units.items[i];
        if (!strcmp(unit->file, path))
            return unit;
        const bool may_be_better = is_header(path) && (!found || (unit->architecture && !found->architecture));
        const SourceFile *file = may_be_better ? sources_file(&analysis->sources, unit->file) : NULL;
        if (file && strstr(file->bytes, path_name(path)))
            found = unit;
    }
    return found;
}

// Keeps the units to analyse. Returns whether the program has others.
static bool select_units(Analysis *analysis, Unit own, bool with_program)
{
    Units alone = {0}, program = {0};
    for (size_t i = 0; i < analysis->units.count; i++) {
        const Unit *unit = &analysis->units.items[i];
        if (!strcmp(unit->file, own.file))
            LIST_PUSH(analysis->arena, alone, *unit);
        if (analysis->units.count <= MAX_PROGRAM_UNITS || !text_order(unit->target, own.target))
            LIST_PUSH(analysis->arena, program, *unit);
    }
    const bool has_program = program.count > alone.count && program.count <= MAX_PROGRAM_UNITS;
    analysis->units = with_program && has_program ? program : alone;
    return has_program;
}

// Writes each text that differs from its file, and lists the copies.
static bool write_copies(Arena *arena, const DocumentRun *run, Moves *copies, Error *error)
{
    const char *uri;
    json_t *document;
    json_object_foreach((json_t *)run->documents, uri, document) {
        const json_t *value = json_object_get(document, "text");
        const char *path = member(document, "path"), *text = json_string_value(value);
        size_t size_bytes = 0;
        const char *saved = file_read(arena, path, &size_bytes, error);
        if (saved && size_bytes == json_string_length(value) && !memcmp(saved, text, size_bytes))
            continue;
        const char *copy = arena_format(arena, "%s/%zu-%s", run->folder, copies->count, path_name(path));
        if (!file_write(copy, text, json_string_length(value), error))
            return false;
        LIST_PUSH(arena, *copies, (Move){path, copy});
    }
    return true;
}

static void add_flag(Arena *arena, Unit *unit, const char *name, const char *value)
{
    LIST_PUSH(arena, unit->flags, name);
    LIST_PUSH(arena, unit->flags, value);
}

// Clang reads a copy under the original's name, so that includes are found as before.
static void redirect(Analysis *analysis, Moves copies)
{
    Arena *arena = analysis->arena;
    for (size_t c = 0; c < copies.count; c++) {
        const Move copy = copies.items[c];
        const bool is_new = !file_exists(copy.from);
        bool is_used = false;
        for (size_t i = 0; i < analysis->units.count; i++) {
            Unit *unit = &analysis->units.items[i];
            const bool is_own = !strcmp(unit->file, copy.from);
            if (!is_own && (is_new || !is_header(copy.from)))
                continue;
            is_used = true;
            *unit = unit_to_lower(unit);
            if (is_new) {
                unit->file = copy.to;
                add_flag(arena, unit, "-iquote", path_folder(arena, copy.from));
            } else {
                add_flag(arena, unit, "-Xclang", "-remap-file");
                add_flag(arena, unit, "-Xclang", arena_format(arena, "%s;%s", copy.from, copy.to));
            }
        }
        if (is_used)
            LIST_PUSH(arena, analysis->moves, copy);
    }
}

// Returns false, with no error, for a file that is not cuvet's business.
static bool plan(Arena *arena, const DocumentRun *run, Settings *settings, Analysis *analysis, bool *has_program,
                 Error *error)
{
    const char *path = member(json_object_get(run->documents, run->uri), "path");
    const bool was_named = settings->request.build;
    settings->request.build = was_named ? settings->request.build : find_database(arena, path);
    if (settings->request.build) {
        const bool is_planned = analysis_plan(arena, settings, analysis, error);
        const Unit *own = is_planned ? unit_for(analysis, path) : NULL;
        if (own)
            *has_program = select_units(analysis, *own, run->with_program);
        if (own || (was_named && !is_planned))
            return own;
    }
    *error->message = '\0';
    settings->request.build = NULL;
    LIST_PUSH(arena, settings->request.files, path);
    return !fnmatch("*.cu?(h)", path, FNM_EXTMATCH) && analysis_plan(arena, settings, analysis, error);
}

// The process ends after this, so nothing is released.
json_t *document_run(Arena *arena, const DocumentRun *run)
{
    Settings settings = *run->settings;
    Analysis analysis;
    Error error;
    Moves copies = {0};
    bool has_program = false;
    if (!write_copies(arena, run, &copies, &error) || !plan(arena, run, &settings, &analysis, &has_program, &error))
        return results_of_failure(arena, error.message);
    redirect(&analysis, copies);
    analysis.config.states_extents = true;
    analysis_run(&analysis);
    cache_trim(&analysis.cache);
    json_t *results = results_of_log(&analysis, run->documents, run->uri);
    json_object_set_new(results, "hasProgram", json_boolean(has_program));
    return results;
}
