#include "runtime-verify/bundle.h"

#include "report/json.h"
#include "report/sarif.h"
#include "runtime-verify/tree.h"
#include "support/file.h"

#include <string.h>
#include <sys/stat.h>

static const char makefile[] = "# Needs nvcc and compute-sanitizer on PATH. For options: make verify FLAGS=--help\n"
                               ".PHONY: verify\n"
                               "verify:\n"
                               "\t@test -x bin/cuvet-verify || chmod +x bin/cuvet-verify\n"
                               "\tbin/cuvet-verify $(FLAGS) .\n";

const char *bundle_home(Arena *arena)
{
    return path_folder(arena, path_folder(arena, path_resolve(arena, "/proc/self/exe")));
}

static bool put(Arena *arena, const char *folder, const char *name, const char *data, size_t size_bytes, Error *error)
{
    const char *path = path_join(arena, folder, name);
    return folder_make(path_folder(arena, path), error) && file_write(path, data, size_bytes, error);
}

static bool put_copy(Arena *arena, const char *folder, const char *name, const char *from, Error *error)
{
    size_t size_bytes;
    const char *data = file_read(arena, from, &size_bytes, error);
    return data && put(arena, folder, name, data, size_bytes, error);
}

static bool put_harness(Arena *arena, const char *home, const char *folder, Error *error)
{
    static const char *const names[] = {"share/cuvet/kernels", "bin/cuvet-verify"};
    for (size_t i = 0; i < COUNT(names); i++)
        if (!tree_copy(path_join(arena, home, names[i]), path_join(arena, folder, names[i]), error))
            return false;
    chmod(path_join(arena, folder, "bin/cuvet-verify"), 0755);
    return put(arena, folder, "Makefile", makefile, strlen(makefile), error);
}

// A path that stays below the current folder keeps its place; any other goes by its last name.
static bool put_data(Arena *arena, const Bundle *bundle, const char *folder, Error *error)
{
    const char *data = path_join(arena, path_resolve(arena, folder), "data");
    for (size_t i = 0; i < bundle->data.count; i++) {
        const char *real = path_resolve(arena, bundle->data.items[i]);
        if (path_inside(real, data) || path_inside(data, real) || !strcmp(real, data))
            return error_set(error, "the data %s and the bundle lie one inside the other", bundle->data.items[i]);
    }
    folder_remove(data);
    for (size_t i = 0; i < bundle->data.count; i++) {
        const char *path = bundle->data.items[i];
        const char *name = *path == '/' || strstr(path, "..") ? path_name(path_resolve(arena, path)) : path;
        if (!tree_copy(path, path_join(arena, data, name), error))
            return false;
    }
    return true;
}

// NULL for a path that is not under the root, or that climbs out of it.
static const char *source_name(Arena *arena, const Bundle *bundle, const char *path)
{
    const char *inside = path_inside(bundle->root, path);
    return inside && !strstr(path, "/../") ? path_join(arena, "sources", inside) : NULL;
}

static json_t *strings_json(Arena *arena, Strings strings)
{
    json_t *array = json_array();
    for (size_t i = 0; i < strings.count; i++)
        json_array_append_new(array, json_text(arena, strings.items[i]));
    return array;
}

static json_t *program_json(Arena *arena, const BundledProgram *one)
{
    const Program *program = &one->program;
    json_t *units = json_array(), *compile = json_array();
    for (size_t i = 0; i < program->units.count; i++) {
        const ProgramUnit *unit = &program->units.items[i];
        json_array_append_new(units, json_text(arena, unit->file));
        json_array_append_new(compile, json_pack("{so so}", "flags", strings_json(arena, unit->flags), "files",
                                                 strings_json(arena, unit->files)));
    }
    return json_pack("{so so so so so sb so* so*}", "units", units, "compile", compile, "files",
                     strings_json(arena, program->files), "flags", strings_json(arena, program->flags), "libraries",
                     strings_json(arena, program->libraries), "main", one->has_main, "testcase",
                     json_text(arena, one->testcase), "twin", json_text(arena, one->twin));
}

static const char *manifest_text(Arena *arena, const Bundle *bundle)
{
    json_t *programs = json_array();
    for (size_t i = 0; i < bundle->programs.count; i++)
        json_array_append_new(programs, program_json(arena, &bundle->programs.items[i]));
    return json_finish(arena,
                       json_pack("{si so so sb sb so}", "version", BUNDLE_FORMAT_VERSION, "root",
                                 json_text(arena, bundle->root), "arguments", strings_json(arena, bundle->arguments),
                                 "input", bundle->input != NULL, "data", bundle->data.count != 0, "programs", programs),
                       JSON_INDENT(1));
}

static Strings all_files(Arena *arena, const Bundle *bundle)
{
    Strings files = {0};
    for (size_t i = 0; i < bundle->programs.count; i++) {
        const BundledProgram *one = &bundle->programs.items[i];
        for (size_t j = 0; j < one->program.files.count; j++)
            strings_add_once(arena, &files, one->program.files.items[j]);
        if (one->twin)
            strings_add_once(arena, &files, one->twin);
    }
    return files;
}

bool bundle_write(Sources *sources, const Bundle *bundle, const Log *log, const char *home, const char *folder,
                  Error *error)
{
    Arena *arena = sources->arena;
    Strings present = {0}, files = all_files(arena, bundle);
    if (!folder_make(folder, error) || !tree_list(arena, folder, &present, error))
        return false;
    if (present.count && !strings_hold(present, "bundle.json"))
        return error_set(error, "%s holds files and is not a bundle; name a new or empty folder", folder);
    // The manifest comes first, so that a bundle that was cut short can be written again.
    const char *manifest = manifest_text(arena, bundle);
    if (!put(arena, folder, "bundle.json", manifest, strlen(manifest), error))
        return false;
    for (size_t i = 0; i < files.count; i++)
        if (!put_copy(arena, folder, source_name(arena, bundle, files.items[i]), files.items[i], error))
            return false;
    return (!bundle->input || put_copy(arena, folder, "input", bundle->input, error)) &&
           put_data(arena, bundle, folder, error) && put_harness(arena, home, folder, error) &&
           sarif_write(path_join(arena, folder, "findings.sarif"), log, sources, error);
}

static bool read_strings(Arena *arena, const json_t *array, Strings *strings)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *text = json_string_value(json_array_get(array, i));
        if (!text)
            return false;
        LIST_PUSH(arena, *strings, arena_string(arena, text));
    }
    return json_is_array(array);
}

static bool read_units(Arena *arena, const json_t *json, Program *program)
{
    Strings files = {0};
    bool ok = read_strings(arena, json_object_get(json, "units"), &files);
    for (size_t i = 0; ok && i < files.count; i++) {
        const json_t *compile = json_array_get(json_object_get(json, "compile"), i);
        ProgramUnit unit = {.file = files.items[i]};
        ok = !compile || (read_strings(arena, json_object_get(compile, "flags"), &unit.flags) &&
                          read_strings(arena, json_object_get(compile, "files"), &unit.files));
        LIST_PUSH(arena, program->units, unit);
    }
    return ok && files.count;
}

static bool read_program(Arena *arena, json_t *json, BundledProgram *one)
{
    json_t *files, *flags, *libraries = NULL;
    int has_main;
    if (json_unpack(json, "{so so s?o sb s?s s?s}", "files", &files, "flags", &flags, "libraries", &libraries, "main",
                    &has_main, "testcase", &one->testcase, "twin", &one->twin))
        return false;
    one->has_main = has_main;
    one->testcase = arena_string(arena, one->testcase);
    one->twin = arena_string(arena, one->twin);
    return read_strings(arena, files, &one->program.files) && read_strings(arena, flags, &one->program.flags) &&
           (!libraries || read_strings(arena, libraries, &one->program.libraries)) &&
           (!one->twin || strings_hold(one->program.files, one->testcase));
}

static bool read_manifest(Arena *arena, json_t *json, const char *folder, Bundle *bundle, Error *error)
{
    json_int_t version = json_integer_value(json_object_get(json, "version"));
    if (version < 1 || version > BUNDLE_FORMAT_VERSION)
        return error_set(error,
                         "%s has bundle format %lld, and this cuvet reads formats up to %d; run its own 'make verify'",
                         folder, (long long)version, BUNDLE_FORMAT_VERSION);
    json_t *arguments, *programs;
    int has_input = 0;
    bool ok = !json_unpack(json, "{ss so sb so}", "root", &bundle->root, "arguments", &arguments, "input", &has_input,
                           "programs", &programs) &&
              *bundle->root == '/' && read_strings(arena, arguments, &bundle->arguments) && json_is_array(programs);
    bundle->root = arena_string(arena, bundle->root);
    bundle->input = has_input ? path_join(arena, folder, "input") : NULL;
    for (size_t i = 0; ok && i < json_array_size(programs); i++) {
        LIST_PUSH(arena, bundle->programs, (BundledProgram){0});
        ok = read_program(arena, json_array_get(programs, i), &bundle->programs.items[i]) &&
             read_units(arena, json_array_get(programs, i), &bundle->programs.items[i].program);
    }
    if (json_is_true(json_object_get(json, "data")))
        LIST_PUSH(arena, bundle->data, path_join(arena, folder, "data"));
    return ok || error_set(error, "%s/bundle.json is damaged; make the bundle again", folder);
}

bool bundle_read(Sources *sources, const char *folder, Bundle *bundle, Log *log, Error *error)
{
    Arena *arena = sources->arena;
    size_t size_bytes;
    const char *text = file_read(arena, path_join(arena, folder, "bundle.json"), &size_bytes, error);
    if (!text)
        return false;
    Error cause;
    json_t *json = json_parse(text, size_bytes, &cause);
    bool ok = json ? read_manifest(arena, json, folder, bundle, error)
                   : error_set(error, "%s/bundle.json: %s", folder, cause.message);
    json_decref(json);
    Strings files = ok ? all_files(arena, bundle) : (Strings){0};
    for (size_t i = 0; i < files.count; i++) {
        const char *name = source_name(arena, bundle, files.items[i]);
        if (!name)
            return error_set(error, "%s/bundle.json names %s, which is outside its root", folder, files.items[i]);
        text = file_read(arena, path_join(arena, folder, name), &size_bytes, error);
        if (!text)
            return false;
        sources_add(sources, files.items[i], text, size_bytes);
    }
    return ok && sarif_read(path_join(arena, folder, "findings.sarif"), log, error);
}
