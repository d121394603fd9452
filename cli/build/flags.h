// Turns the command line of nvcc, Clang or GCC into the flags that Clang needs to parse the same file.
#ifndef CUVET_CLI_BUILD_FLAGS_H
#define CUVET_CLI_BUILD_FLAGS_H

#include "cli/build/architectures.h"

// Set the first group and zero the rest.
typedef struct {
    const char *directory; // for relative paths; with NULL they stay as they are, and no options file is read
    bool keeps_unknown;    // pass on flags that are not known, as the user's own; a build's are dropped
    bool is_nvcc;          // values are comma-separated lists

    Words flags;
    ArchitectureOptions architectures;
    const char *language; // from -x: "cuda", "c++" or "c"; else NULL
    const char *output;   // from -o, or NULL
    const char *nvcc;     // as the command names it, or NULL
    const char *toolkit;  // from Clang's --cuda-path, or NULL
    bool is_cxx_driver;   // g++, clang++ and the like
    bool compiles_only;   // -c and the like
    bool is_device_debug; // -G
    bool optimises_debug; // -dopt on
    bool is_internal;     // only preprocesses, or is a step that a compiler runs by itself
} Translation;

// Splits as a POSIX shell does, with no expansion. An open quote runs to the end.
Words flags_split(Arena *arena, const char *command);
// Adds to `out`. `words` does not hold the compiler's name. On false, `error` names the option or the options file.
bool flags_translate(Arena *arena, Words words, Translation *out, Error *error);
// The same, between the flags that nvcc takes from $NVCC_PREPEND_FLAGS and $NVCC_APPEND_FLAGS.
bool flags_translate_as_nvcc(Arena *arena, Words words, Translation *out, Error *error);
// The same for a whole command, with the compiler and any launcher such as ccache in front.
bool flags_translate_command(Arena *arena, Words command, Translation *out, Error *error);

#endif
