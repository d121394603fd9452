#include "cli/lsp/framing.h"
#include "tests/fuzz/fuzz.h"

// A frame lies within the bytes, and is not whole a byte sooner.
void fuzz_text(Arena *arena, const char *text, size_t size_bytes)
{
    (void)arena;
    for (Frame frame; (frame = frame_find(text, size_bytes)).state == FRAME_WHOLE;) {
        const size_t end = frame.body_start + frame.body_bytes;
        REQUIRE(frame.body_start > 0 && end <= size_bytes);
        REQUIRE(frame_find(text, end - 1).state == FRAME_INCOMPLETE);
        text += end;
        size_bytes -= end;
    }
}
