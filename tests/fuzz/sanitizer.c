#include "runtime-verify/sanitizer.h"
#include "tests/fuzz/fuzz.h"

// Records that come before any damage are used too.
void fuzz_text(Arena *arena, const char *text, size_t size_bytes)
{
    static const char *const observers[][2] = {
        {"memcheck", "global-bounds"}, {"racecheck", "shared-race"}, {"synccheck", "barrier-divergence"}};
    SanitizerRecords records = {0};
    Error error = {0};
    REQUIRE(sanitizer_parse(arena, text, size_bytes, &records, &error) || *error.message);
    for (size_t i = 0; i < records.count; i++)
        REQUIRE(sanitizer_describe(arena, &records.items[i]));
    for (size_t i = 0; i < COUNT(observers); i++) {
        const Finding finding = {.rule = observers[i][1], .at = {"/top/a.cu", 4, 5, 4, 12, false}};
        const SanitizerQuestion question = {observers[i][0], &finding, &(Sources){.arena = arena}, "/top", "/copy"};
        REQUIRE(!sanitizer_evidence(arena, &records, &question) || records.count);
    }
}
