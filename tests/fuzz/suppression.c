#include "report/suppression.h"
#include "tests/fuzz/fuzz.h"

void fuzz_text(Arena *arena, const char *text, size_t size_bytes)
{
    Sources sources = {.arena = arena};
    const SourceFile *file = sources_add(&sources, "/a.cu", text, size_bytes);
    Suppressions found = suppressions_scan(arena, file);
    for (size_t i = 0; i < found.count; i++) {
        const Suppression *suppression = &found.items[i];
        const char *written = sources_text(&sources, suppression->at);
        REQUIRE(written && strstr(written, "cuvet-ignore") == written);
        REQUIRE(!suppression->rule || *suppression->reason);
        REQUIRE(suppression->line <= file->line_starts.count);
    }
}
