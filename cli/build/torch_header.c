// Finds the PyTorch header that a file starts with. Only includes may come before it, so that parsing it first, from a
// precompiled header, gives the same program.
#include "cli/build/torch.h"

#include "support/file.h"

#include <stdio.h>
#include <string.h>

enum { MAX_DEPTH = 3 };

// Each is larger than those after it.
static const char *const headers[] = {"torch/extension.h",      "torch/torch.h", "torch/all.h",
                                      "torch/script.h",         "torch/types.h", "ATen/ATen.h",
                                      "ATen/cuda/CUDAContext.h"};

static const char *skip_comments(const char *text)
{
    for (;;) {
        text += strspn(text, " \t\r\n");
        const char *end = strncmp(text, "//", 2) == 0   ? strchr(text, '\n')
                          : strncmp(text, "/*", 2) == 0 ? strstr(text + 2, "*/")
                                                        : NULL;
        if (!end)
            return text;
        text = end + (*end == '*' ? 2 : 1);
    }
}

// Lowers `best` to the place in `headers` of each one that it meets. Returns whether the file holds only includes.
static bool scan(Arena *arena, const char *file, int depth, size_t *best)
{
    Error error;
    const char *text = depth < MAX_DEPTH ? file_read(arena, file, NULL, &error) : NULL;
    if (!text)
        return false;
    for (text = skip_comments(text); *text; text = skip_comments(text + strcspn(text, "\n"))) {
        char opener[2], name[256];
        const char *line = arena_format(arena, "%.*s", (int)strcspn(text, "\n"), text);
        if (strncmp(line, "#pragma once", strlen("#pragma once")) == 0)
            continue;
        if (sscanf(line, "# include %1[<\"]%255[^>\"]", opener, name) != 2)
            return false;
        for (size_t i = 0; i < *best; i++)
            *best = strcmp(name, headers[i]) == 0 ? i : *best;
        const char *own = path_join(arena, path_folder(arena, file), name);
        if (*opener == '"' && !(file_exists(own) && scan(arena, own, depth + 1, best)))
            return false;
    }
    return true;
}

const char *torch_leading_header(const Unit *unit)
{
    bool has_torch = false;
    for (size_t i = 0; i + 1 < unit->flags.count; i++) {
        const char *flag = unit->flags.items[i];
        if (strcmp(flag, "-include") == 0 || strcmp(flag, "-imacros") == 0 || strcmp(flag, "-Xclang") == 0)
            return NULL;
        has_torch |= strcmp(flag, "-isystem") == 0 && torch_is_library_folder(unit->flags.items[i + 1]);
    }
    Arena scratch = {0};
    size_t best = COUNT(headers);
    if (has_torch && strcmp(unit->language, "c") != 0)
        scan(&scratch, unit->file, 0, &best);
    arena_release(&scratch);
    return best < COUNT(headers) ? headers[best] : NULL;
}
