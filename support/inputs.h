// The list of files that one parse depended on: written by the plugin, and checked by the command before it reuses a
// result. Each entry is a kind, a stamp in hexadecimal, a space, a path and a zero byte.
#ifndef CUVET_SUPPORT_INPUTS_H
#define CUVET_SUPPORT_INPUTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

typedef enum {
    INPUT_USER = 'u',          // stamped by its bytes
    INPUT_ARCHITECTURAL = 'g', // the same, for a main file that asks for __CUDA_ARCH__, or has a header that does
    INPUT_TWO_SIDED = 'h',     // and where that may change host code too
    INPUT_SYSTEM = 's', // stamped by its real path, size and time, since there are hundreds and they seldom change
    INPUT_ABSENT = 'a', // would have been included if it existed; stamped as a system file
} DependenceKind;

typedef struct {
    DependenceKind kind;
    uint64_t stamp;
    const char *path;
} InputFile;

void inputs_put(FILE *stream, InputFile input);
// Reads the entry at `*next` and moves past it. False at `end` or at an entry that is not whole.
bool inputs_next(const char **next, const char *end, InputFile *input);

uint64_t inputs_stamp_bytes(const void *data, size_t size_bytes);
// The stamp that the file has now; 0 when it does not exist.
uint64_t inputs_stamp_file(DependenceKind kind, const char *path);

#endif
