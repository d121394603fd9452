// The judge's grades, against enumeration and for inputs that say what is ordinary.
#include "engine/judge/judge.h"
#include "tests/unit/unit.h"

enum { CALLERS = 24, THREADS = 4, BLOCKS = 6, ROUNDS = 400 };

typedef struct {
    Arena arena;
    Terms terms;
    SolverStore store;
    Solver solver;
} World;

static Terms *start(World *world)
{
    arena_release(&world->arena);
    terms_init(&world->terms, &world->arena);
    solver_init(&world->solver, &world->terms, &world->store);
    return &world->terms;
}

static void finish(World *world)
{
    solver_store_release(&world->store);
    arena_release(&world->arena);
}

static Outcome grade(World *world, FaultKind kind, Term *path, Term *fault)
{
    return judge_ask(&world->solver,
                     &(Query){.kind = kind, .fault = fault, .path = path, .host_path = world->terms.one})
        .outcome;
}

static int pick(uint64_t *random, int count)
{
    *random = *random * 6364136223846793005U + 1442695040888963407U;
    return (int)(*random >> 33) % count;
}

// A thread writes element stride * i + offset, for i < n - margin, of (share * n + spare) / 2.
TEST(a_fault_is_possible_when_every_caller_that_gets_there_fails)
{
    World world = {0};
    uint64_t random = 1;
    size_t possible = 0;
    for (size_t round = 0; round < ROUNDS; round++) {
        const int stride = 1 + pick(&random, 3), offset = pick(&random, 6), margin = pick(&random, 4),
                  share = 1 + pick(&random, 5), spare = pick(&random, 8);
        bool always_fails = true;
        for (int n = margin + 1; n <= CALLERS; n++)
            always_fails &= stride * (n - margin - 1) + offset >= (share * n + spare) / 2;
        Terms *terms = start(&world);
        Term *count = term_variable(terms, SYMBOL_OPEN, (Interval){0, CALLERS}, NULL);
        Term *block = term_variable(terms, SYMBOL_BLOCK, (Interval){0, BLOCKS - 1}, NULL);
        Term *index = term_add(terms, term_times(terms, block, THREADS),
                               term_variable(terms, SYMBOL_THREAD, (Interval){0, THREADS - 1}, NULL));
        Term *size = term_div(terms, term_plus(terms, term_times(terms, count, share), spare), term_constant(terms, 2));
        const Outcome outcome =
            grade(&world, FAULT_BUFFER_BOUNDS, term_lt(terms, index, term_plus(terms, count, -margin)),
                  term_le(terms, size, term_plus(terms, term_times(terms, index, stride), offset)));
        assert_int_equal(outcome == OUTCOME_POSSIBLE, always_fails);
        possible += always_fails;
    }
    assert_in_range(possible, ROUNDS / 8, ROUNDS - ROUNDS / 8);
    finish(&world);
}

TEST(an_input_says_which_of_its_values_are_ordinary)
{
    static const Ordinary any_size = {{0, INT64_MAX}, {0, INT64_MAX}, .reaches_limits = true};
    World world = {0};
    for (int is_tensor = 0; is_tensor < 2; is_tensor++) {
        Terms *terms = start(&world);
        Term *size = term_variable(terms, SYMBOL_INPUT, (Interval){0, INT64_MAX}, "a size");
        size->symbol->ordinary = is_tensor ? &any_size : NULL;
        Term *narrowed = term_wrap(terms, size, interval_of_type(32, true));
        const Outcome expected = is_tensor ? OUTCOME_POSSIBLE : OUTCOME_UNDECIDED;
        assert_int_equal(grade(&world, FAULT_LIMIT, terms->one, term_not(terms, size)), expected);
        assert_int_equal(grade(&world, FAULT_BUFFER_BOUNDS, terms->one, term_lt(terms, narrowed, terms->zero)),
                         expected);
    }
    finish(&world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fault_is_possible_when_every_caller_that_gets_there_fails),
        cmocka_unit_test(an_input_says_which_of_its_values_are_ordinary),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
