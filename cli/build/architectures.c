#include "cli/build/architectures.h"

#include "ir/gpu.h"

#include <ctype.h>
#include <string.h>

enum { OLDEST_COMPILED_CAPABILITY = 75 };

// Each `prefix`NN of `text`, as sm_NN.
static Words names_in(Arena *arena, const char *text, const char *prefix)
{
    Words names = {0};
    for (const char *at = text; (at = strstr(at, prefix));) {
        at += strlen(prefix);
        if (isdigit((unsigned char)*at))
            LIST_PUSH(arena, names, arena_format(arena, "sm_%.*s", (int)strspn(at, "0123456789af"), at));
    }
    return names;
}

static Words real_names(Arena *arena, const char *value)
{
    Words names = {0};
    if (strcmp(value, "native") == 0) {
        LIST_PUSH(arena, names, value);
    } else if (strcmp(value, "all") == 0 || strcmp(value, "all-major") == 0) {
        for (size_t i = 0; gpu_row(i); i++) {
            const int capability = gpu_row(i)->capability;
            if (capability == OLDEST_COMPILED_CAPABILITY ||
                (capability > OLDEST_COMPILED_CAPABILITY && (capability % 10 == 0 || strcmp(value, "all") == 0)))
                LIST_PUSH(arena, names, gpu_row(i)->name);
        }
    }
    static const char *const prefixes[] = {"sm_", "lto_", "compute_"};
    for (size_t i = 0; !names.count && i < COUNT(prefixes); i++)
        names = names_in(arena, value, prefixes[i]);
    return names;
}

static void add(Arena *arena, Architectures *out, const char *arch, const char *code)
{
    const Words computes = names_in(arena, arch, "compute_"), reals = real_names(arena, code);
    for (size_t i = 0; i < reals.count; i++) {
        const bool differs = computes.count && strcmp(computes.items[0], reals.items[i]) != 0;
        LIST_PUSH(arena, *out, (Architecture){reals.items[i], differs ? computes.items[0] : NULL});
    }
}

Architectures architectures_of(Arena *arena, const ArchitectureOptions *options)
{
    Architectures out = {0};
    if (options->arch || options->code)
        add(arena, &out, options->arch ? options->arch : "", options->code ? options->code : options->arch);
    for (size_t i = 0; i < options->gencodes.count; i++) {
        const char *value = options->gencodes.items[i];
        const char *arch = strstr(value, "arch="), *code = strstr(value, "code=");
        add(arena, &out, arch ? arch : "", code ? code : value);
    }
    for (size_t i = 0; i < options->offloads.count; i++)
        add(arena, &out, "", options->offloads.items[i]);
    return out;
}

const char *architectures_macro(Arena *arena, Architectures architectures)
{
    const char *text = NULL;
    for (size_t row = 0; gpu_row(row); row++) {
        bool is_listed = false;
        for (size_t i = 0; i < architectures.count; i++) {
            const Architecture *one = &architectures.items[i];
            is_listed |= gpu_find(one->compute ? one->compute : one->real) == gpu_row(row);
        }
        if (is_listed)
            text = arena_format(arena, "%s%s%d0", text ? text : "", text ? "," : "", gpu_row(row)->capability);
    }
    return text;
}
