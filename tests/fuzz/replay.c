// Runs a fuzz target on each file named, and on prefixes of it, so that what fuzzing found stays a test.
#include "support/file.h"
#include "tests/fuzz/fuzz.h"

#include <stdio.h>

enum { PREFIXES = 200 };

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        Arena arena = {0};
        Error error;
        size_t size_bytes = 0;
        fprintf(stderr, "%s\n", argv[i]);
        const uint8_t *data = (const uint8_t *)file_read(&arena, argv[i], &size_bytes, &error);
        REQUIRE(data);
        for (size_t prefix = 0; prefix <= PREFIXES; prefix++)
            LLVMFuzzerTestOneInput(data, size_bytes * prefix / PREFIXES);
        arena_release(&arena);
    }
    return argc > 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
