#include "tests/fuzz/fuzz.h"

// The copy is on the heap and not in the arena, so that ASan sees a read past its end.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes)
{
    char *text = calloc(size_bytes + 1, 1);
    REQUIRE(text);
    memcpy(text, data, size_bytes);
    Arena arena = {0};
    fuzz_text(&arena, text, size_bytes);
    arena_release(&arena);
    free(text);
    return 0;
}
