#include "cli/build/torch.h"

#include "support/file.h"
#include "support/process.h"

#include <stdlib.h>
#include <string.h>

// Importing torch takes seconds, and its place is all that is needed.
static const char script[] = "import importlib.util, sysconfig\n"
                             "print(importlib.util.find_spec('torch').submodule_search_locations[0])\n"
                             "print(sysconfig.get_path('include'))\n";

bool torch_add_flags(Arena *arena, Words *flags, Error *error)
{
    const char *chosen = getenv("PYTHON"), *python = chosen && *chosen ? chosen : "python3";
    Process query = {.argv = (const char *const[]){python, "-c", script, NULL}, .limit_seconds = 60};
    char *rest = process_run(arena, &query) ? arena_string(arena, query.output) : NULL;
    const char *package = strsep(&rest, "\n"), *python_headers = strsep(&rest, "\n");
    if (!python_headers)
        return error_set(error, "--torch: '%s' did not find PyTorch; activate its environment, or set PYTHON", python);
    const char *headers = path_join(arena, package, "include");
    if (!torch_is_library_folder(headers))
        return error_set(error, "--torch: '%s' does not hold PyTorch's headers", headers);
    const char *const added[] = {"-I",
                                 headers,
                                 "-I",
                                 path_join(arena, headers, "torch/csrc/api/include"),
                                 "-I",
                                 python_headers,
                                 "-D__CUDA_NO_HALF_OPERATORS__",
                                 "-D__CUDA_NO_HALF_CONVERSIONS__",
                                 "-D__CUDA_NO_BFLOAT16_CONVERSIONS__",
                                 "-D__CUDA_NO_HALF2_OPERATORS__",
                                 "-DTORCH_API_INCLUDE_EXTENSION_H",
                                 "-DTORCH_EXTENSION_NAME=extension"};
    for (size_t i = 0; i < COUNT(added); i++)
        LIST_PUSH(arena, *flags, added[i]);
    return true;
}

bool torch_is_library_folder(const char *folder)
{
    static const char *const marks[] = {"ATen/core/TensorBody.h", "torch/nn/pimpl.h", "pybind11/pybind11.h",
                                        "pyconfig.h"};
    Arena scratch = {0};
    bool is_library = false;
    for (size_t i = 0; i < COUNT(marks); i++)
        is_library |= file_exists(path_join(&scratch, folder, marks[i]));
    arena_release(&scratch);
    return is_library;
}
