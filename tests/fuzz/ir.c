#include "ir/link.h"
#include "ir/text.h"
#include "tests/fuzz/fuzz.h"

static const char *printed(Arena *arena, const IrUnit *unit)
{
    char *text = NULL;
    size_t size_bytes = 0;
    FILE *stream = open_memstream(&text, &size_bytes);
    REQUIRE(stream);
    ir_print(stream, unit);
    REQUIRE(fclose(stream) == 0);
    const char *copy = arena_string(arena, text);
    free(text);
    return copy;
}

// What parses must link, and print as text that parses to the same.
void fuzz_text(Arena *arena, const char *text, size_t size_bytes)
{
    Error error;
    const IrUnit *unit = ir_parse(arena, text, size_bytes, &error);
    if (!unit)
        return;
    REQUIRE(ir_link(arena, &(IrLinkInput){&unit->module, NULL}, 1).count == 1);
    const char *first = printed(arena, unit);
    const IrUnit *again = ir_parse(arena, first, strlen(first), &error);
    REQUIRE(again && strcmp(printed(arena, again), first) == 0);
}
