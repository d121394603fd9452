#include "ir/text.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

static const char sample[] = "(cuvet-ir 2 \"/p/caf\\e9 \\22x\\22.cu\"\n"
                             "(left-out \"f\" \"why\" @\"/p/a.cu\"1:2-3:4!)\n"
                             "(variable \"g\" \"g\" dynamic-shared -1 4 const\n"
                             "(function \"g.i\" \"g\" \"g\" 0 internal\n"
                             " (halt void)))\n"
                             "(function \"k\" \"k\" \"k<1>\" 256 @5:1-5:2 kernel inline\n"
                             " (parameter 0 \"p\" \"int *\" ptr 8 4 read-only)\n"
                             " (slot 1 _ \"\" u16 2 0)\n"
                             " (block void 7\n"
                             "  (sequence void statement\n"
                             "   (update i64 \"g[0]\" @\"/p/b.h\"9:9-9:13 access yields-old\n"
                             "    (global ptr \"g\")\n"
                             "    (add i64\n"
                             "     (old i64)\n"
                             "     (int i64 -9223372036854775808)))\n"
                             "   (leave void 7)))))\n";

static char *print(const IrUnit *unit)
{
    char *text;
    size_t size_bytes;
    FILE *stream = open_memstream(&text, &size_bytes);
    ir_print(stream, unit);
    assert_int_equal(fclose(stream), 0);
    return text;
}

TEST(text_survives_a_round_trip)
{
    Arena arena = {0};
    Error error;
    const IrUnit *unit = ir_parse(&arena, sample, strlen(sample), &error);
    assert_non_null(unit);
    assert_string_equal(unit->module.file, "/p/caf\xe9 \"x\".cu");
    assert_string_equal(unit->module.functions.items[0]->at.file, "/p/a.cu");
    assert_int_equal(unit->module.functions.items[0]->parameter_count, 1);
    char *text = print(unit);
    assert_string_equal(text, sample);
    free(text);
    arena_release(&arena);
}

TEST(every_truncation_is_an_error)
{
    Arena arena = {0};
    Error error;
    for (size_t length = 0; length < strlen(sample) - 1; length++)
        assert_null(ir_parse(&arena, arena_copy(&arena, sample, length), length, &error));
    arena_release(&arena);
}

TEST(what_parses_after_damage_prints_stably)
{
    unsigned seed = 1;
    size_t accepted = 0;
    for (int round = 0; round < 5000; round++) {
        Arena arena = {0};
        Error error;
        char *damaged = arena_string(&arena, sample);
        damaged[rand_r(&seed) % strlen(sample)] = sample[rand_r(&seed) % strlen(sample)];
        const IrUnit *unit = ir_parse(&arena, damaged, strlen(sample), &error);
        if (unit) {
            char *once = print(unit);
            const IrUnit *again = ir_parse(&arena, once, strlen(once), &error);
            assert_non_null(again);
            char *twice = print(again);
            assert_string_equal(once, twice);
            free(once);
            free(twice);
            accepted++;
        }
        arena_release(&arena);
    }
    assert_in_range(accepted, 100, 4000);
}

static void assert_refused(const char *body, const char *reason)
{
    Arena arena = {0};
    Error error;
    const char *text = arena_format(&arena, "(cuvet-ir 1 \"a\" (function \"f\" \"f\" \"f\" 0 %s))", body);
    assert_null(ir_parse(&arena, text, strlen(text), &error));
    assert_contains(error.message, reason);
    arena_release(&arena);
}

TEST(what_the_engine_could_not_trust_is_refused)
{
    assert_refused("(add i32 (int i32 1))", "number of operands");
    assert_refused("(local ptr 0)", "slot that does not exist");
    assert_refused("(register u32 12)", "register that does not exist");
    assert_refused("(global ptr \"f\")", "not listed");
    assert_refused("(block void 1 (leave void 2))", "outside its block");
    assert_refused("(update i32 (old ptr) (int i32 0))", "outside an update");
    assert_refused("(int i24 0)", "impossible size");
    assert_refused("(int void 0)", "has no type");
    assert_refused("(zero ptr -1 (int ptr 0))", "negative size");
    assert_refused("(int i64 9223372036854775808)", "number in range");
    assert_refused(") (function \"f\" \"f\" \"f\" 0", "listed twice");

    Arena arena = {0};
    char *deep = arena_alloc(&arena, 20 * (size_t)(IR_MAX_DEPTH + 1)), *end = deep;
    for (int i = 0; i <= IR_MAX_DEPTH; i++)
        end = stpcpy(end, "(sequence void");
    assert_refused(deep, "less deep");
    Error error;
    assert_null(ir_parse(&arena, "(cuvet-ir 3 \"a\")", 16, &error));
    assert_contains(error.message, "version 3");
    arena_release(&arena);
}

static const IrUnit *parse_into(IrPool *pool, IrDetail detail, const char *text)
{
    Error error;
    const IrUnit *unit = ir_parse_into(pool, detail, text, strlen(text), &error);
    assert_non_null(unit);
    return unit;
}

TEST(repeats_are_shared_unless_the_engine_must_tell_them_apart)
{
#define BODY                                                                                       \
    "(sequence void (halt void @\"/a.h\"1:1-1:2) (halt void @1:1-1:2) (global ptr \"g\" @2:1-2:2)" \
    " (loop void @3:1-3:2 (int bool 1) (sequence void @3:1-3:2) (sequence void @3:1-3:2)))"
    static const char text[] = "(cuvet-ir 2 \"/a.cu\" (variable \"g\" \"g\" host 4 0 internal)"
                               "(function \"f\" \"f\" \"f\" 0 " BODY ") (function \"h\" \"h\" \"h\" 0 " BODY "))";
    Arena arena = {0};
    IrPool pool = {.arena = &arena};
    const IrUnit *unit = parse_into(&pool, IR_WHOLE, text), *other_unit = parse_into(&pool, IR_WHOLE, text);
    ir_pool_close(&pool);
    const IrNode **first = unit->module.functions.items[0]->body->operands,
                 **second = unit->module.functions.items[1]->body->operands,
                 **other = other_unit->module.functions.items[0]->body->operands;
    assert_true(first[0] == second[0] && first[0] == other[0] && first[1] == other[1]);
    assert_ptr_not_equal(first[0], first[1]);
    assert_true(first[2] == second[2] && first[2] != other[2]);
    assert_ptr_not_equal(first[3], second[3]);
    arena_release(&arena);
}

TEST(an_outline_has_the_symbols_and_their_places)
{
    static const char text[] = "(cuvet-ir 2 \"/a.cu\" (function \"f\" \"f\" \"f\" 0 (parameter 0 \")\" _ ptr 8 0)"
                               " (string ptr 2 \"(\" @\"/b.h\"1:1-1:2))"
                               "(function \"h\" \"h\" \"h\" 0 @2:1-2:2 (parameter 0 _ _ ptr 8 0)))";
    Arena arena = {0};
    IrPool pool = {.arena = &arena};
    const IrModule *module = &parse_into(&pool, IR_OUTLINE, text)->module;
    assert_int_equal(module->functions.count, 2);
    assert_true(module->functions.items[0]->body && !module->functions.items[1]->body);
    assert_string_equal(module->functions.items[1]->at.file, "/b.h");
    Error error;
    for (size_t size_bytes = 0; size_bytes < strlen(text); size_bytes++)
        assert_null(ir_parse_into(&pool, IR_OUTLINE, text, size_bytes, &error));
    ir_pool_close(&pool);
    arena_release(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_survives_a_round_trip),
        cmocka_unit_test(repeats_are_shared_unless_the_engine_must_tell_them_apart),
        cmocka_unit_test(an_outline_has_the_symbols_and_their_places),
        cmocka_unit_test(every_truncation_is_an_error),
        cmocka_unit_test(what_parses_after_damage_prints_stably),
        cmocka_unit_test(what_the_engine_could_not_trust_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
