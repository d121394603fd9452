// The front half of `cuvet check`: from files or a build's compile database to IR.
#ifndef CUVET_CLI_BUILD_FRONT_H
#define CUVET_CLI_BUILD_FRONT_H

#include "cli/build/cache.h"
#include "ir/error.h"
#include "ir/text.h"
#include "support/spool.h"

typedef LIST(const char *) Words;

typedef struct {
    const char *clang;       // the compiler
    const char *plugin;      // libcuvet.so
    const char *prelude;     // the folder of headers that give Clang nvcc's dialect
    const char *headers;     // the folder of cuvet.h
    const char *cuda;        // the toolkit's root
    const char *cuda_source; // what led to it, for a reader
    int cuda_version;        // 13000 for 13.0
} Toolchain;

#define TOOLCHAIN_PRELUDE_HEADER "nvcc_dialect.h"

// What the user or the build has named. Any may be NULL.
typedef struct {
    const char *clang, *cuda; // options
    const char *nvcc;         // of the build's commands
    const char *build_cuda;   // their --cuda-path
} ToolChoices;

// docs/projects.md gives the order of the search. The plugin and the prelude are found from the running program's own
// place. On false, `out` has all that was found.
bool toolchain_find(Arena *arena, ToolChoices choices, Toolchain *out, Error *error);
// The path of a program, or NULL. A name without a slash is looked up in PATH.
const char *program_find(Arena *arena, const char *name);

// Among a unit's flags: the device code is linked across files.
#define FLAG_RELOCATABLE "-fgpu-rdc"

// What nvcc builds for when it is not told.
#define NVCC_ARCHITECTURE "sm_75"

// What decides __CUDA_ARCH__ and its relatives for a CUDA file.
typedef struct {
    const char *compute; // the architecture that the source is compiled for, when not the unit's own; else NULL
    const char *list;    // the value of __CUDA_ARCH_LIST__; may be NULL
    bool is_assumed;     // nothing gave an architecture. front_lower clears it for a file to which that matters
    bool is_host;        // the host pass; only inside front_lower
    bool is_brief;       // a host pass that skips the bodies of device templates
} CompilerPass;

// One file, parsed one way. A CUDA file that is built for several architectures is one unit for each.
typedef struct {
    const char *file;         // absolute; links resolved when it exists
    const char *directory;    // where it is compiled
    const char *target;       // the build target, or NULL
    const char *architecture; // "sm_90"; NULL for a plain C or C++ file, which belongs to every architecture's programs
    CompilerPass pass;
    const char *language;       // "cuda", "c++" or "c"
    const char *nvcc, *toolkit; // that its command names; may be NULL
    Words flags;                // in Clang's spelling, without the architecture
    Words command;              // as the build has it; empty without one

    // Set by front_lower, which passes over a unit that front_plan gave a `problem`.
    const char *ir; // text for ir_parse; NULL when the file was not analysed
    size_t ir_bytes;
    Digest digest; // of `ir` and the text of the user's files that it came from
    const char
        *problem; // why `ir` is NULL, or else the first error, after which the rest was lowered; NULL when all is well
    const char *output; // what Clang printed, when there is a problem
    bool asks_for_architecture;
    bool is_two_sided; // so `ir` is joined from a device pass and a host pass
} Unit;

typedef LIST(Unit) Units;

// A copy without the results.
Unit unit_to_lower(const Unit *unit);

typedef struct {
    Words files;         // with `build`: only these of its files, when there are any
    const char *build;   // -p: a folder that holds compile_commands.json, or that file; or NULL
    Words flags;         // after `--`, in nvcc's or Clang's spelling
    Words architectures; // replace those of the build and the flags. With none anywhere: sm_90, but sm_75 in a build
    bool uses_torch;     // add the flags of a PyTorch extension
} FrontRequest;

// Sorted by file, then architecture, without repeats. A missing file is a unit, which front_lower fails. On false (no
// database, a damaged one, or one without CUDA), `error` says how to make one.
bool front_plan(Arena *arena, const FrontRequest *request, Units *out, Error *error);

typedef struct {
    const Toolchain *toolchain;
    const Cache *cache;
    int jobs;
    int time_limit_seconds; // for each unit; 0 means 300
    // Called as each unit ends; may be NULL.
    void (*on_progress)(void *context, const Unit *unit, size_t done, size_t total);
    void *context;
    Spool *spool; // gets the units' IR
} FrontOptions;

// Fills in each unit's results, in `arena`. A failure costs only its own unit. A file with an assumed architecture
// that asks for __CUDA_ARCH__ gets another unit, for NVCC_ARCHITECTURE, at the end.
void front_lower(Arena *arena, Units *units, const FrontOptions *options);

#endif
