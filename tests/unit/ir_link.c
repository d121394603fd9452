#include "ir/link.h"
#include "tests/unit/unit.h"

#include <ctype.h>
#include <stdlib.h>

// In `symbols`, a capital letter is defined and a small one is used; M is main.
typedef struct {
    const char *file, *target, *symbols;
} Sketch;

static IrLinkInput make_input(Arena *arena, Sketch sketch)
{
    static const IrNode body = {.op = IR_SEQUENCE};
    IrModule *module = ARENA_NEW(arena, IrModule);
    module->file = sketch.file;
    for (const char *letter = sketch.symbols; *letter; letter++) {
        IrFunction *function = ARENA_NEW(arena, IrFunction);
        function->symbol = *letter == 'M' ? "main" : arena_format(arena, "%c", tolower(*letter));
        function->body = isupper(*letter) ? &body : NULL;
        LIST_PUSH(arena, module->functions, function);
    }
    return (IrLinkInput){module, sketch.target};
}

static void assert_links(const Sketch *sketches, size_t count, const char *expected)
{
    Arena arena = {0};
    IrLinkInput *inputs = ARENA_ARRAY(&arena, IrLinkInput, count);
    for (size_t i = 0; i < count; i++)
        inputs[i] = make_input(&arena, sketches[i]);
    unsigned seed = 7;
    for (int round = 0; round < 30 && count; round++) {
        const IrPrograms programs = ir_link(&arena, inputs, count);
        const char *text = "";
        for (size_t i = 0; i < programs.count; i++)
            for (size_t k = 0; k < programs.items[i].modules.count; k++)
                text = arena_format(&arena, "%s%s%s", text, k ? " " : "|", programs.items[i].modules.items[k]->file);
        assert_string_equal(text, expected);
        const size_t other = rand_r(&seed) % count;
        const IrLinkInput first = inputs[0];
        inputs[0] = inputs[other];
        inputs[other] = first;
    }
    arena_release(&arena);
}

TEST(each_main_pulls_in_what_it_needs)
{
    const Sketch modules[] = {{"/one", NULL, "Ma"}, {"/two", NULL, "MbC"}, {"/a", NULL, "Abc"}, {"/b", NULL, "Bz"}};
    assert_links(modules, COUNT(modules), "|/one /a /b|/two /b");
}

TEST(the_same_target_wins_and_then_the_nearest_file)
{
    const Sketch modules[] = {{"/x/main", "app", "Mab"}, {"/x/a", "other", "A"},    {"/far/a", "app", "A"},
                              {"/x/b", NULL, "B"},       {"/x/below/b", NULL, "B"}, {"/b", NULL, "B"}};
    assert_links(modules, COUNT(modules), "|/x/main /far/a /x/b|/b|/x/a|/x/below/b");
}

TEST(left_over_modules_that_call_one_another_are_one_library)
{
    const Sketch modules[] = {{"/a", NULL, "Acu"}, {"/b", NULL, "Bc"}, {"/c", NULL, "C"},
                              {"/d", NULL, "Du"},  {"/m", NULL, "Mu"}, {"/u", NULL, "U"}};
    assert_links(modules, COUNT(modules), "|/m /u|/a /b /c /u|/d /u");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_main_pulls_in_what_it_needs),
        cmocka_unit_test(the_same_target_wins_and_then_the_nearest_file),
        cmocka_unit_test(left_over_modules_that_call_one_another_are_one_library),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
