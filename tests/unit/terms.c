// Seeded properties of terms and solvers, against plain evaluation over a small domain.
#include "engine/judge/eliminate.h"
#include "engine/solve/guess.h"
#include "engine/solve/ranges.h"
#include "engine/solve/solver.h"
#include "tests/unit/unit.h"

enum { VARIABLES = 3, LOW = -3, HIGH = 5, SIDE = HIGH - LOW + 1, POINTS = SIDE * SIDE * SIDE, ROUNDS = 1500 };

// A term, and what it should be at each point of the domain.
typedef struct {
    Term *term;
    int64_t values[POINTS];
} Sample;

typedef struct {
    Arena arena;
    Terms terms;
    Term *variables[VARIABLES];
    uint64_t random;
} World;

typedef enum { ADD, SUB, MUL, DIV, MOD, MIN, MAX, AND, OR, XOR, WRAP, LESS, EQUAL, BOTH, EITHER, CHOICE, KINDS } Kind;

static unsigned pick(World *world, unsigned count)
{
    world->random = world->random * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(world->random >> 33) % count;
}

static void start(World *world, uint64_t seed)
{
    *world = (World){.random = seed};
    terms_init(&world->terms, &world->arena);
    for (size_t i = 0; i < VARIABLES; i++)
        world->variables[i] =
            term_variable(&world->terms, i ? SYMBOL_THREAD : SYMBOL_UNKNOWN, (Interval){LOW, HIGH}, NULL);
}

static int64_t coordinate(size_t point, size_t variable)
{
    while (variable--)
        point /= SIDE;
    return LOW + (int64_t)(point % SIDE);
}

static int64_t expected(Kind kind, int64_t a, int64_t b, int64_t c)
{
    const int64_t rest = b > 0 ? (a % b + b) % b : 0, quotient = b > 0 ? (a - rest) / b : 0;
    const int64_t results[KINDS] = {a + b,  a - b,    a * b, quotient,          rest,  a < b ? a : b, a > b ? a : b,
                                    a & b,  a | b,    a ^ b, ((a + 4) & 7) - 4, a < b, a == b,        a && b,
                                    a || b, a ? b : c};
    return results[kind];
}

static Term *build(Terms *terms, Kind kind, Term *a, Term *b, Term *c)
{
    static Term *(*const binary[KINDS])(Terms *, Term *, Term *) = {
        [ADD] = term_add, [SUB] = term_sub, [MUL] = term_mul,  [DIV] = term_div,  [MOD] = term_mod,  [MIN] = term_min,
        [MAX] = term_max, [LESS] = term_lt, [EQUAL] = term_eq, [BOTH] = term_and, [EITHER] = term_or};
    if (binary[kind])
        return binary[kind](terms, a, b);
    if (kind == WRAP)
        return term_wrap(terms, a, interval_of_type(3, true));
    return kind == CHOICE ? term_choice(terms, a, b, c) : term_bitwise(terms, "&|^"[kind - AND], a, b);
}

static Sample *random_sample(World *world, unsigned depth)
{
    Sample *sample = ARENA_NEW(&world->arena, Sample);
    if (!depth || !pick(world, 6)) {
        const size_t variable = pick(world, VARIABLES + 2);
        const int64_t constant = (int64_t)pick(world, 13) - 4;
        sample->term = variable < VARIABLES ? world->variables[variable] : term_constant(&world->terms, constant);
        for (size_t i = 0; i < POINTS; i++)
            sample->values[i] = variable < VARIABLES ? coordinate(i, variable) : constant;
        return sample;
    }
    const Kind kind = pick(world, KINDS);
    const Sample *a = random_sample(world, depth - 1), *b = random_sample(world, depth - 1);
    const Sample *c = kind == CHOICE ? random_sample(world, depth - 1) : a;
    sample->term = build(&world->terms, kind, a->term, b->term, c->term);
    for (size_t i = 0; i < POINTS; i++)
        sample->values[i] = expected(kind, a->values[i], b->values[i], c->values[i]);
    return sample;
}

static Interval value_at(World *world, Term *term, size_t point)
{
    terms_assign(&world->terms, NULL, 0);
    for (size_t i = 0; i < VARIABLES; i++)
        term_assign(&world->terms, world->variables[i], coordinate(point, i));
    return term_evaluate(&world->terms, term);
}

TEST(simplifying_and_substituting_keep_values)
{
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        World world;
        start(&world, seed);
        const Sample *sample = random_sample(&world, 3);
        for (size_t i = 0; i < POINTS; i++) {
            const Interval value = value_at(&world, sample->term, i);
            assert_true(value.low == sample->values[i] && value.high == value.low);
            assert_true(interval_within(value, sample->term->range));
        }
        const size_t point = pick(&world, POINTS);
        Term *term = sample->term;
        for (size_t i = 0; i < VARIABLES; i++)
            term =
                term_replace(&world.terms, term, world.variables[i], term_constant(&world.terms, coordinate(point, i)));
        assert_ptr_equal(term, term_constant(&world.terms, sample->values[point]));
        arena_release(&world.arena);
    }
}

TEST(the_solver_agrees_with_enumeration)
{
    SolverStore store = {0};
    size_t refuted = 0, undecided = 0;
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        World world;
        Solver solver;
        start(&world, seed);
        solver_init(&solver, &world.terms, &store);
        const Sample *a = random_sample(&world, 2), *b = random_sample(&world, 2), *c = random_sample(&world, 3);
        bool can_hold = false;
        for (size_t i = 0; i < POINTS; i++)
            can_hold |= a->values[i] < b->values[i] && c->values[i] == b->values[i];
        Term *condition =
            term_and(&world.terms, term_lt(&world.terms, a->term, b->term), term_eq(&world.terms, c->term, b->term));
        Bindings model = {0};
        const Answer answer = solver_find(&solver, condition, &model);
        assert_int_not_equal(answer, can_hold ? ANSWER_NO : ANSWER_YES);
        refuted += answer == ANSWER_NO && !term_is_constant(condition);
        undecided += answer == ANSWER_UNKNOWN;
        arena_release(&world.arena);
    }
    solver_store_release(&store);
    assert_true(refuted > ROUNDS / 50);
    assert_true(undecided < ROUNDS / 10);
}

// Whether x * y can be `product` with x < y, and at what effort.
static Answer factor(SolverStore *store, Wide most, Wide product, size_t *effort)
{
    World world;
    Solver solver;
    start(&world, 0);
    Terms *terms = &world.terms;
    solver_init(&solver, terms, store);
    Term *x = term_variable(terms, SYMBOL_INPUT, (Interval){2, most}, NULL),
         *y = term_variable(terms, SYMBOL_INPUT, (Interval){2, most}, NULL);
    Term *condition =
        term_and(terms, term_lt(terms, x, y), term_eq(terms, term_mul(terms, x, y), term_constant(terms, product)));
    Bindings model = {0};
    const Answer answer = solver_find(&solver, condition, &model);
    if (answer == ANSWER_YES)
        assert_ptr_equal(term_substitute(terms, condition, model.items, model.count), terms->one);
    *effort = solver_effort(&solver);
    arena_release(&world.arena);
    return answer;
}

TEST(a_question_about_new_symbols_is_recalled_only_when_all_else_is_the_same)
{
    SolverStore store = {0};
    size_t first, again;
    assert_int_equal(factor(&store, 6, 35, &first), ANSWER_NO);
    const uint64_t work = store.smt.work;
    const size_t known = store.memo.answers.count;
    assert_int_equal(factor(&store, 6, 35, &again), ANSWER_NO);
    assert_true(store.smt.work == work && store.memo.answers.count == known);
    assert_in_range(again, first, first + first / 10);
    for (int round = 0; round < 2; round++) {
        assert_int_equal(factor(&store, 7, 35, &again), ANSWER_YES);
        assert_int_equal(factor(&store, 6, 30, &again), ANSWER_YES);
    }
    solver_store_release(&store);
}

TEST(searching_ranges_and_guessing_agree_with_enumeration)
{
    size_t refuted = 0, guessed = 0;
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        World world;
        start(&world, seed);
        Terms *terms = &world.terms;
        const Sample *a = random_sample(&world, 2), *b = random_sample(&world, 3);
        bool can_hold = false;
        for (size_t i = 0; i < POINTS; i++)
            can_hold |= a->values[i] == b->values[i];
        Term *condition = term_eq(terms, a->term, b->term);
        for (size_t i = 0; i < VARIABLES; i++)
            condition = term_replace(terms, condition, world.variables[i],
                                     term_variable(terms, SYMBOL_THREAD, world.variables[i]->range, NULL));
        Bindings model = {0};
        if (term_is_constant(condition)) {
            assert_int_equal(term_is_true(condition), can_hold);
        } else if (ranges_refute(terms, condition)) {
            assert_false(can_hold);
            refuted++;
        } else if (guess_model(terms, condition, &model)) {
            terms_assign(terms, model.items, model.count);
            assert_true(can_hold && term_evaluate(terms, condition).low == 1);
            guessed++;
        }
        arena_release(&world.arena);
    }
    assert_true(refuted > ROUNDS / 100);
    assert_true(guessed > ROUNDS / 10);
}

TEST(assuming_the_worst_of_a_symbol_holds_for_all_its_values)
{
    size_t kept = 0;
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        World world;
        start(&world, seed);
        const Sample *a = random_sample(&world, 2), *b = random_sample(&world, 2);
        Term *condition = term_lt(&world.terms, a->term, b->term);
        Term *sure = eliminate_for_all(&world.terms, condition, SYMBOL_UNKNOWN);
        assert_false(sure->depends & SYMBOL_UNKNOWN);
        for (size_t i = 0; i < POINTS; i++)
            assert_true(!value_at(&world, sure, i).low || a->values[i] < b->values[i]);
        kept += sure != condition && !term_is_false(sure);
        arena_release(&world.arena);
    }
    assert_true(kept > ROUNDS / 50);
}

TEST(a_flattened_index_is_proved_without_z3)
{
    World world;
    Solver solver;
    start(&world, 0);
    Terms *terms = &world.terms;
    SolverStore store = {0};
    solver_init(&solver, terms, &store);
    Term *index = terms->zero, *size = terms->one, *inside = terms->one;
    for (size_t axis = 0; axis < 3; axis++) {
        Term *at = term_variable(terms, SYMBOL_THREAD, (Interval){0, INT32_MAX}, NULL);
        Term *extent = term_variable(terms, SYMBOL_INPUT, (Interval){0, INT32_MAX}, NULL);
        index = term_add(terms, term_mul(terms, index, extent), at);
        size = term_mul(terms, size, extent);
        inside = term_and(terms, inside, term_lt(terms, at, extent));
        assert_true(solver_refutes(&solver, inside, term_le(terms, size, index)));
        assert_false(solver_refutes(&solver, inside, term_le(terms, size, term_plus(terms, index, 1))));
    }
    solver_store_release(&store);
    arena_release(&world.arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(simplifying_and_substituting_keep_values),
        cmocka_unit_test(the_solver_agrees_with_enumeration),
        cmocka_unit_test(a_question_about_new_symbols_is_recalled_only_when_all_else_is_the_same),
        cmocka_unit_test(searching_ranges_and_guessing_agree_with_enumeration),
        cmocka_unit_test(assuming_the_worst_of_a_symbol_holds_for_all_its_values),
        cmocka_unit_test(a_flattened_index_is_proved_without_z3),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
