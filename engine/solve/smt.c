#include "engine/solve/smt.h"

#include "engine/solve/axioms.h"
#include "engine/term/map.h"

#include <string.h>
#include <z3.h>

enum { SIMPLEX = 2, BRANCHES_PER_CUT = 100, MAX_ATOMS = 600, MAX_CONGRUENT_ATOMS = 60 };

typedef struct {
    Term *term;
    Z3_ast value;
} Atom;

typedef struct {
    Terms *terms;
    Arena scratch;
    Z3_context z3;
    Z3_solver solver;
    Z3_sort integer;
    Map encoded;
    LIST(Atom) atoms;
} Query;

static Z3_ast number(const Query *query, Wide value)
{
    if (value >= INT64_MIN && value <= INT64_MAX)
        return Z3_mk_int64(query->z3, (int64_t)value, query->integer);
    char digits[48] = {0};
    char *first = &digits[sizeof digits - 1];
    for (Wide rest = wide_abs(value); rest; rest /= 10)
        *--first = (char)('0' + rest % 10);
    if (value < 0)
        *--first = '-';
    return Z3_mk_numeral(query->z3, first, query->integer);
}

static Z3_ast encode(Query *query, Term *term);

static Z3_ast encode_integer(Query *query, Term *term)
{
    Z3_ast value = encode(query, term);
    return term->kind >= TERM_AT_MOST_ZERO ? Z3_mk_ite(query->z3, value, number(query, 1), number(query, 0)) : value;
}

static Z3_ast encode_condition(Query *query, Term *term)
{
    if (term_is_constant(term))
        return term->constant ? Z3_mk_true(query->z3) : Z3_mk_false(query->z3);
    return encode(query, term);
}

static Z3_ast encode_operands(Query *query, Term *term)
{
    Z3_context z3 = query->z3;
    Z3_ast *parts = ARENA_ARRAY(&query->scratch, Z3_ast, term->count + 1);
    for (size_t i = 0; i < term->count; i++) {
        parts[i] = term->kind == TERM_ALL ? encode(query, term->operands[i]) : encode_integer(query, term->operands[i]);
        if (term->kind == TERM_SUM && term->coefficients[i] != 1)
            parts[i] = Z3_mk_mul(z3, 2, (Z3_ast[]){number(query, term->coefficients[i]), parts[i]});
    }
    if (term->kind != TERM_SUM)
        return term->kind == TERM_ALL ? Z3_mk_and(z3, term->count, parts) : Z3_mk_mul(z3, term->count, parts);
    parts[term->count] = number(query, term->constant);
    return Z3_mk_add(z3, term->count + 1, parts);
}

static Z3_ast encode_atom(Query *query, Term *term)
{
    Z3_context z3 = query->z3;
    Z3_ast value = Z3_mk_const(z3, Z3_mk_int_symbol(z3, (int)query->atoms.count), query->integer);
    if (term->range.low > -WIDE_INFINITY)
        Z3_solver_assert(z3, query->solver, Z3_mk_ge(z3, value, number(query, term->range.low)));
    if (term->range.high < WIDE_INFINITY)
        Z3_solver_assert(z3, query->solver, Z3_mk_le(z3, value, number(query, term->range.high)));
    LIST_PUSH(&query->scratch, query->atoms, (Atom){term, value});
    return value;
}

static Z3_ast encode(Query *query, Term *term)
{
    Z3_ast result = map_get(&query->encoded, term);
    if (result)
        return result;
    Z3_context z3 = query->z3;
    if (term->kind == TERM_CONSTANT)
        result = number(query, term->constant);
    else if (term->kind == TERM_SUM || term->kind == TERM_PRODUCT || term->kind == TERM_ALL)
        result = encode_operands(query, term);
    else if (term->kind == TERM_CHOICE)
        result = Z3_mk_ite(z3, encode(query, term->operands[0]), encode_integer(query, term->operands[1]),
                           encode_integer(query, term->operands[2]));
    else if (term->kind == TERM_AT_MOST_ZERO)
        result = Z3_mk_le(z3, encode_integer(query, term->operands[0]), number(query, 0));
    else if (term->kind == TERM_IS_ZERO)
        result = Z3_mk_eq(z3, encode_integer(query, term->operands[0]), number(query, 0));
    else if (term->kind == TERM_NOT)
        result = Z3_mk_not(z3, encode(query, term->operands[0]));
    else
        result = encode_atom(query, term);
    map_put(&query->scratch, &query->encoded, term, result);
    return result;
}

static bool is_function(const Term *term)
{
    return term->kind == TERM_SYMBOL || term->kind == TERM_REAL;
}

// Equal operands give equal results: two threads that load one element see one value.
static Term *congruence(Terms *terms, Term *a, Term *b)
{
    if (!is_function(a) || a->kind != b->kind || a->symbol != b->symbol || a->constant != b->constant ||
        a->count != b->count)
        return terms->one;
    Term *same = terms->one;
    for (size_t i = 0; i < a->count; i++)
        same = term_and(terms, same, term_eq(terms, a->operands[i], b->operands[i]));
    return term_or(terms, term_not(terms, same), term_eq(terms, a, b));
}

static void assume(Query *query, Term *condition)
{
    if (!term_is_true(condition))
        Z3_solver_assert(query->z3, query->solver, encode_condition(query, condition));
}

static bool encode_query(Query *query, Term *condition)
{
    assume(query, condition);
    for (size_t i = 0; i < query->atoms.count && query->atoms.count <= MAX_ATOMS; i++) {
        Term *atom = query->atoms.items[i].term;
        assume(query, axioms_of(query->terms, atom, true));
        for (size_t j = 0; j < i && i < MAX_CONGRUENT_ATOMS; j++)
            assume(query, congruence(query->terms, atom, query->atoms.items[j].term));
        for (size_t j = 0; atom->kind != TERM_SYMBOL && j < atom->count; j++)
            encode(query, atom->operands[j]);
    }
    return query->atoms.count <= MAX_ATOMS;
}

static Wide parse_number(const char *text)
{
    Wide value = 0;
    for (const char *digit = text + (*text == '-'); *digit && value < WIDE_INFINITY / 16; digit++)
        value = value * 10 + (*digit - '0');
    return *text == '-' ? -value : value;
}

static Answer read_model(Query *query, Bindings *out)
{
    Z3_context z3 = query->z3;
    Z3_model model = Z3_solver_get_model(z3, query->solver);
    if (!model)
        return ANSWER_UNKNOWN;
    Z3_model_inc_ref(z3, model);
    Answer answer = ANSWER_YES;
    for (size_t i = 0; i < query->atoms.count && answer == ANSWER_YES; i++) {
        const Atom *atom = &query->atoms.items[i];
        Z3_ast value;
        if (!is_function(atom->term))
            continue;
        if (Z3_model_eval(z3, model, atom->value, true, &value) && Z3_is_numeral_ast(z3, value))
            LIST_PUSH(
                query->terms->arena, *out,
                (Binding){atom->term, term_constant(query->terms, parse_number(Z3_get_numeral_string(z3, value)))});
        else
            answer = ANSWER_UNKNOWN;
    }
    Z3_model_dec_ref(z3, model);
    return answer;
}

static uint64_t resources_used(const Query *query)
{
    Z3_stats statistics = Z3_solver_get_statistics(query->z3, query->solver);
    Z3_stats_inc_ref(query->z3, statistics);
    uint64_t used = 0;
    for (unsigned i = 0; i < Z3_stats_size(query->z3, statistics); i++)
        if (!strcmp(Z3_stats_get_key(query->z3, statistics, i), "rlimit count") &&
            Z3_stats_is_uint(query->z3, statistics, i))
            used = Z3_stats_get_uint_value(query->z3, statistics, i);
    Z3_stats_dec_ref(query->z3, statistics);
    return used;
}

static Z3_solver make_solver(Z3_context z3, unsigned work)
{
    Z3_solver solver = Z3_mk_simple_solver(z3);
    Z3_solver_inc_ref(z3, solver);
    Z3_params parameters = Z3_mk_params(z3);
    Z3_params_inc_ref(z3, parameters);
    Z3_params_set_uint(z3, parameters, Z3_mk_string_symbol(z3, "rlimit"), work);
    // Z3 would take over the compiler's handler for an interrupt.
    Z3_params_set_bool(z3, parameters, Z3_mk_string_symbol(z3, "ctrl_c"), false);
    // The simplex solver proves less about products than the default, but its time follows the resource count.
    Z3_params_set_uint(z3, parameters, Z3_mk_string_symbol(z3, "arith.solver"), SIMPLEX);
    // Small questions about bounded integers gain nothing from these, and the work goes to branching instead.
    Z3_params_set_uint(z3, parameters, Z3_mk_string_symbol(z3, "relevancy"), 0);
    Z3_params_set_uint(z3, parameters, Z3_mk_string_symbol(z3, "arith.branch_cut_ratio"), BRANCHES_PER_CUT);
    Z3_solver_set_params(z3, solver, parameters);
    Z3_params_dec_ref(z3, parameters);
    return solver;
}

Answer smt_solve(Smt *smt, Terms *terms, Term *condition, unsigned work, Bindings *model)
{
    if (!smt->context) {
        Z3_config config = Z3_mk_config();
        smt->context = Z3_mk_context(config);
        Z3_del_config(config);
        // The default handler ends the process.
        Z3_set_error_handler(smt->context, NULL);
    }
    Z3_context z3 = smt->context;
    Query query = {.terms = terms, .z3 = z3, .solver = make_solver(z3, work), .integer = Z3_mk_int_sort(z3)};
    const Z3_lbool result = encode_query(&query, condition) ? Z3_solver_check(z3, query.solver) : Z3_L_UNDEF;
    const Answer answer = result == Z3_L_TRUE    ? read_model(&query, model)
                          : result == Z3_L_FALSE ? ANSWER_NO
                                                 : ANSWER_UNKNOWN;
    const uint64_t used = resources_used(&query);
    if (used > smt->work)
        smt->work = used;
    Z3_solver_dec_ref(z3, query.solver);
    arena_release(&query.scratch);
    return answer;
}

void smt_release(Smt *smt)
{
    if (smt->context)
        Z3_del_context(smt->context);
    smt->context = NULL;
}
