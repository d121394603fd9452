#include "cli/build/database.h"
#include "cli/build/flags.h"
#include "tests/fuzz/fuzz.h"

static void translate(Arena *arena, Words command)
{
    Error error = {0};
    Translation built = {0}, typed = {.keeps_unknown = true, .is_nvcc = true};
    REQUIRE(flags_translate_command(arena, command, &built, &error) || *error.message);
    REQUIRE(flags_translate(arena, command, &typed, &error) || *error.message);
    // A NULL would end the compiler's argv early.
    for (size_t i = 0; i < built.flags.count; i++)
        REQUIRE(built.flags.items[i]);
    for (size_t i = 0; i < typed.flags.count; i++)
        REQUIRE(typed.flags.items[i]);
}

// The text is tried as a command line and as a compile database.
void fuzz_text(Arena *arena, const char *text, size_t size_bytes)
{
    translate(arena, flags_split(arena, text));
    Database database = {0};
    Error error;
    if (database_parse(arena, text, size_bytes, "/build", &database, &error))
        for (size_t i = 0; i < database.count; i++)
            translate(arena, database.items[i].command);
}
