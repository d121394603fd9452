// The Clang commands that precompile the prelude and that turn a unit into IR.
#ifndef CUVET_CLI_BUILD_CLANG_JOB_H
#define CUVET_CLI_BUILD_CLANG_JOB_H

#include "cli/build/front.h"

// The compiler, and those of a CUDA unit's flags that can change what the prelude means. Units for which this is the
// same share one precompiled prelude. It also holds `torch_header`, unless that is NULL.
Words clang_prelude_command(Arena *arena, const Toolchain *toolchain, const Unit *unit, const char *torch_header);
// The same for the library headers that come after it, without a file.
Words clang_library_command(Arena *arena, const Toolchain *toolchain, const Unit *unit);
// All that decides a unit's IR, but for the files that are read.
Words clang_unit_command(Arena *arena, const Toolchain *toolchain, const Unit *unit);
// A copy of the command, for making or using a precompiled header with these library headers.
Words clang_with_shared(Arena *arena, Words command, Words headers);

// Each completes one of those commands to an argv. Both write the list of their inputs to `inputs`.
const char *const *clang_precompile_argv(Arena *arena, Words command, const char *precompiled, const char *inputs);
// `precompiled` is NULL for a host file.
const char *const *clang_lower_argv(Arena *arena, Words command, const char *precompiled, const char *ir,
                                    const char *inputs);

// The first error in what Clang printed; NULL when there is none.
const char *clang_first_error(Arena *arena, const char *output);

#endif
