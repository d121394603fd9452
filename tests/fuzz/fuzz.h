// What libFuzzer, or replay.c in an ordinary build, calls.
#ifndef CUVET_TESTS_FUZZ_FUZZ_H
#define CUVET_TESTS_FUZZ_FUZZ_H

#include "ir/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

// Each target defines this. `text` has a NUL after it; `arena` is released afterwards.
void fuzz_text(Arena *arena, const char *text, size_t size_bytes);

// Unlike assert, it stays in a release build.
#define REQUIRE(condition) ((condition) ? (void)0 : abort())

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes);

#endif
