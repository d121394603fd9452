// Finds PyTorch's headers, and tells them from a project's own.
#ifndef CUVET_CLI_BUILD_TORCH_H
#define CUVET_CLI_BUILD_TORCH_H

#include "cli/build/front.h"

// Appends the flags that torch.utils.cpp_extension gives a file, for the PyTorch that the user's Python imports:
// $PYTHON, or else python3 on PATH. On false, `error` says what is missing.
bool torch_add_flags(Arena *arena, Words *flags, Error *error);
// Whether an include folder is PyTorch's, pybind11's or Python's. A build passes those with -I, as it does its own.
bool torch_is_library_folder(const char *folder);
// The header of PyTorch that can be precompiled for the unit, such as "torch/extension.h"; NULL when there is none.
const char *torch_leading_header(const Unit *unit);

#endif
