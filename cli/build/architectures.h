// The architectures that a compiler's flags ask for.
#ifndef CUVET_CLI_BUILD_ARCHITECTURES_H
#define CUVET_CLI_BUILD_ARCHITECTURES_H

#include "cli/build/front.h"

typedef struct {
    const char *real;    // whose limits apply: "sm_90"; or "native"
    const char *compute; // what the source is compiled for, spelled "sm_80" too; NULL when that is `real`
} Architecture;

typedef LIST(Architecture) Architectures;

// The values of the options, as they were written.
typedef struct {
    const char *arch; // nvcc's last -arch; or NULL
    const char *code; // its -code options, joined by commas; or NULL
    Words gencodes;   // its -gencode options
    Words offloads;   // Clang's --offload-arch options
} ArchitectureOptions;

Architectures architectures_of(Arena *arena, const ArchitectureOptions *options);
// The value of __CUDA_ARCH_LIST__, such as "800,900". Unknown names are passed over.
const char *architectures_macro(Arena *arena, Architectures architectures);

#endif
