#include "engine/exec/operator.h"

#include "engine/exec/address.h"
#include "engine/memory/object.h"
#include "engine/term/real.h"
#include "engine/trace/value.h"

enum { MAX_SHIFT_CASES = 32 };

// Asking the path about what nothing constrains only costs time; the solver looks again if it matters.
static bool is_worth_asking(const Term *term)
{
    return !(term->depends & (SYMBOL_UNKNOWN | SYMBOL_DATA | SYMBOL_OPEN));
}

static bool is_known(Machine *machine, Term *condition)
{
    return term_is_true(condition) || (is_worth_asking(condition) && machine_proves(machine, condition));
}

Term *operator_fit(Machine *machine, Term *exact, IrType type)
{
    const Interval range = type_range(type);
    Term *wrapped = term_wrap(machine->terms, exact, range);
    if (wrapped == exact || wrapped->kind != TERM_WRAP || !is_worth_asking(wrapped))
        return wrapped;
    Term *plain = wrapped->operands[0];
    const bool fits =
        machine_proves(machine, term_within(machine->terms, plain, (Interval){-WIDE_INFINITY, range.high})) &&
        machine_proves(machine, term_within(machine->terms, plain, (Interval){range.low, WIDE_INFINITY}));
    return fits ? plain : wrapped;
}

static Value note_wrap(Machine *machine, const IrNode *node, Value value, Term *exact, Term *happens)
{
    const Wrap wrap = {machine_site(machine, node), happens, exact, value.bits, NULL};
    return value_add_wrap(machine->terms, value, &wrap);
}

static Value fitted(Machine *machine, const IrNode *node, IrOp op, Term *exact, Value a, Value b, const Marks *marks)
{
    Terms *terms = machine->terms;
    const IrType type = node->type;
    const Value value = {operator_fit(machine, exact, type), terms->zero, marks};
    if (value.bits == exact || type.size_bytes != 4 || op == IR_NEG || (op == IR_SUB && type.kind != IR_SIGNED))
        return value;
    // A probe asks only where a counter is advanced.
    if (machine->world->probing)
        return op == IR_ADD ? note_wrap(machine, node, value, exact, terms->zero) : value;
    Term *happens = term_not(terms, term_within(terms, exact, type_range(type)));
    // An unsigned operand with its top bit set is nearly always a negative offset, and then wrapping is the intent.
    for (size_t i = 0; i < 2 && type.kind == IR_UNSIGNED; i++)
        happens = term_and(terms, happens, term_within(terms, i ? b.bits : a.bits, (Interval){0, INT32_MAX}));
    return term_is_false(happens) ? value : note_wrap(machine, node, value, exact, happens);
}

// C rounds a quotient towards zero, and gives a remainder the sign of the dividend.
static Term *divide(Machine *machine, IrOp op, Term *a, Term *b)
{
    Terms *terms = machine->terms;
    Term *(*const natural)(Terms *, Term *, Term *) = op == IR_DIV ? term_div : term_mod;
    Term *a_natural = term_le(terms, terms->zero, a), *b_natural = term_le(terms, terms->zero, b);
    if (is_known(machine, a_natural))
        a_natural = terms->one;
    if (is_known(machine, b_natural))
        b_natural = terms->one;
    Term *size = term_is_true(b_natural) ? b : term_max(terms, b, term_times(terms, b, -1));
    Term *result = natural(terms, a, size);
    if (!term_is_true(a_natural))
        result = term_choice(terms, a_natural, result,
                             term_times(terms, natural(terms, term_times(terms, a, -1), size), -1));
    return op == IR_DIV && !term_is_true(b_natural)
               ? term_choice(terms, b_natural, result, term_times(terms, result, -1))
               : result;
}

// NULL when the count can take too many values. A count outside the type's width is undefined, and counts as none.
static Term *shift(Terms *terms, IrOp op, Term *value, Term *count, int width)
{
    const Wide low = wide_max(count->range.low, 0), high = wide_min(count->range.high, width - 1);
    if (low > high || high - low >= MAX_SHIFT_CASES)
        return NULL;
    Term *factor = term_constant(terms, (Wide)1 << high);
    for (Wide bits = high - 1; bits >= low; bits--)
        factor = term_choice(terms, term_le(terms, count, term_constant(terms, bits)),
                             term_constant(terms, (Wide)1 << bits), factor);
    return op == IR_SHL ? term_mul(terms, value, factor) : term_div(terms, value, factor);
}

static Term *multiply(Terms *terms, Term *a, Term *b, IrType type)
{
    // The product of two 64-bit constants does not fit a term, but only its low half is wanted.
    if (type.size_bytes == 8 && term_is_constant(a) && term_is_constant(b))
        return term_constant(terms, (uint64_t)a->constant * (uint64_t)b->constant);
    return term_mul(terms, a, b);
}

static Value real_arithmetic(Machine *machine, IrType type, IrOp op, Value a, Value b, const Marks *marks)
{
    Terms *terms = machine->terms;
    const int single = type.size_bytes <= 4 ? REAL_SINGLE : 0;
    const int kind = op == IR_ADD ? REAL_ADD : op == IR_SUB ? REAL_SUB : op == IR_MUL ? REAL_MUL : REAL_DIV;
    Term *bits = op == IR_NEG ? term_times(terms, a.bits, -1) : real_apply(terms, kind | single, a.bits, b.bits);
    return (Value){bits, terms->zero, marks};
}

// Scrambling or reducing a value makes an earlier wrap, or the SIZEOF in it, irrelevant.
static const Marks *reduced(Machine *machine, const Marks *marks)
{
    if (!marks->wrap && !marks->size_of.node)
        return marks;
    Value holder = {.marks = marks};
    Marks *copy = value_mark(machine->terms, &holder);
    copy->wrap = NULL;
    copy->size_of = (Site){0};
    return copy;
}

// A factor that is unset or stray only while the other is zero has no say in the product.
static void cancel_unset(Machine *machine, Value *factor, Value other)
{
    Terms *terms = machine->terms;
    Term *unset = factor->marks->unset;
    if (factor->marks->stray && !(other.bits->depends & ~SYMBOLS_KNOWN))
        value_mark(terms, factor)->stray = term_and(terms, factor->marks->stray, other.bits);
    if (!unset)
        return;
    const Binding meanwhile[] = {{unset, terms->one}, {term_not(terms, unset), terms->zero}};
    if (term_is_false(term_substitute(terms, other.bits, meanwhile, COUNT(meanwhile))))
        value_mark(machine->terms, factor)->unset = NULL;
}

Value operator_arithmetic(Machine *machine, const IrNode *node, IrOp op, Value a, Value b)
{
    Terms *terms = machine->terms;
    const IrType type = node->type;
    if (type.size_bytes > 8 || type.kind == IR_VOID)
        return value_unknown(machine->world, type, SYMBOL_UNKNOWN, "arithmetic wider than 64 bits");
    if (op == IR_MUL && type.kind != IR_FLOAT) {
        cancel_unset(machine, &a, b);
        cancel_unset(machine, &b, a);
    }
    const Marks *marks = marks_join(machine->terms, a.marks, b.marks);
    if (type.kind == IR_FLOAT)
        return real_arithmetic(machine, type, op, a, b, marks);
    if (!term_is_false(a.object) || !term_is_false(b.object))
        return address_arithmetic(machine, type, op, a, b);
    if ((op == IR_DIV || op == IR_REM) && term_is_false(b.bits))
        return value_unknown(machine->world, type, SYMBOL_UNKNOWN, "a division by zero");
    Term *bits;
    if (op == IR_ADD || op == IR_SUB)
        return fitted(machine, node, op,
                      op == IR_ADD ? term_add(terms, a.bits, b.bits) : term_sub(terms, a.bits, b.bits), a, b, marks);
    if (op == IR_MUL || op == IR_NEG)
        return fitted(machine, node, op,
                      op == IR_MUL ? multiply(terms, a.bits, b.bits, type) : term_times(terms, a.bits, -1), a, b,
                      marks);
    if (op == IR_DIV) {
        // Dividing by a SIZEOF turns bytes back into a count.
        Value quotient = {divide(machine, op, a.bits, b.bits), terms->zero, marks};
        if (b.marks->size_of.node && !(a.marks->size_of.node && a.marks->size_of.node->flags & IR_OF_POINTER))
            value_mark(machine->terms, &quotient)->size_of = (Site){0};
        return quotient;
    }
    if (op == IR_SHL || op == IR_SHR) {
        bits = shift(terms, op, a.bits, b.bits, 8 * type.size_bytes);
        if (bits && op == IR_SHL)
            return fitted(machine, node, op, bits, a, b, marks);
        if (!bits)
            bits = term_fresh(terms, SYMBOL_UNKNOWN, type_range(type), "a shift by an unknown amount");
    } else if (op == IR_REM) {
        bits = divide(machine, op, a.bits, b.bits);
    } else if (op == IR_COMPLEMENT) {
        bits = term_sub(terms, term_constant(terms, type.kind == IR_SIGNED ? -1 : type_range(type).high), a.bits);
    } else {
        bits = term_bitwise(terms, (char)(op == IR_AND ? '&' : op == IR_OR ? '|' : '^'), a.bits, b.bits);
    }
    return (Value){bits, terms->zero, reduced(machine, marks)};
}

static Term *is_not_null(Machine *machine, Value pointer)
{
    Terms *terms = machine->terms;
    Targets targets;
    pointer_targets(machine->world, pointer, &targets);
    Term *result = NULL;
    for (size_t i = targets.count; i--;) {
        const Target *target = &targets.items[i];
        Term *here = target->object ? target->object->exists : term_truth(terms, target->offset);
        result = result ? term_choice(terms, target->when, here, result) : here;
    }
    return result;
}

Term *operator_truth(Machine *machine, Value value)
{
    return term_is_false(value.object) ? term_truth(machine->terms, value.bits) : is_not_null(machine, value);
}

static bool is_null(Value value)
{
    return term_is_false(value.object) && term_is_false(value.bits);
}

static bool has_identity(Machine *machine, Value pointer)
{
    Targets targets;
    pointer_targets(machine->world, pointer, &targets);
    for (size_t i = 0; i < targets.count; i++) {
        const Object *object = targets.items[i].object;
        if (object && object->space == SPACE_UNKNOWN && !object->storage->routine)
            return false;
    }
    return true;
}

static Term *pointers_equal(Machine *machine, Value a, Value b)
{
    Terms *terms = machine->terms;
    if (is_null(a) || is_null(b))
        return term_not(terms, is_not_null(machine, is_null(a) ? b : a));
    if (has_identity(machine, a) && has_identity(machine, b))
        return term_and(terms, term_eq(terms, a.object, b.object), term_eq(terms, a.bits, b.bits));
    return NULL;
}

Term *operator_compare(Machine *machine, IrOp op, IrType type, Value a, Value b)
{
    Terms *terms = machine->terms;
    Term *equal = NULL;
    if (a.object != b.object && (op == IR_EQ || op == IR_NE))
        equal = pointers_equal(machine, a, b);
    if (type.size_bytes > 8 || (a.object != b.object && !equal))
        return term_truth(
            terms, value_unknown(machine->world, TYPE_BOOL, SYMBOL_UNKNOWN, "a comparison of unrelated pointers").bits);
    if (op == IR_EQ || op == IR_NE) {
        equal = equal ? equal : term_eq(terms, a.bits, b.bits);
        return op == IR_EQ ? equal : term_not(terms, equal);
    }
    Term *low = op == IR_LT || op == IR_LE ? a.bits : b.bits, *high = op == IR_LT || op == IR_LE ? b.bits : a.bits;
    return op == IR_LT || op == IR_GT ? term_lt(terms, low, high) : term_le(terms, low, high);
}

static Value convert_real(Machine *machine, IrType from, IrType to, Value value)
{
    Terms *terms = machine->terms;
    const int single = to.size_bytes <= 4 ? REAL_SINGLE : 0;
    if (from.kind != IR_FLOAT) {
        value.bits = real_apply(terms, REAL_FROM_INTEGER | single, value.bits, NULL);
    } else if (to.kind != IR_FLOAT) {
        // The GPU saturates; on the host a value out of range is undefined.
        const Interval range = type_range(to);
        Term *integer = real_apply(terms, REAL_TO_INTEGER, value.bits, NULL);
        if (!is_known(machine, term_within(terms, integer, range)))
            integer = term_max(terms, term_min(terms, integer, term_constant(terms, range.high)),
                               term_constant(terms, range.low));
        value.bits = integer;
    } else if (to.size_bytes < from.size_bytes) {
        value.bits = real_apply(terms, REAL_ROUND | single, value.bits, NULL);
    }
    return value;
}

Value operator_convert(Machine *machine, const IrNode *node, IrType from, IrType to, Value value)
{
    Terms *terms = machine->terms;
    if (to.kind == IR_VOID)
        return value_nothing(machine->terms);
    if (from.size_bytes > 8 || to.size_bytes > 8 || (from.size_bytes < 4 && from.kind == IR_FLOAT) ||
        from.kind == IR_VOID)
        return value_unknown(machine->world, to, SYMBOL_UNKNOWN, "a type that is not modelled");
    if (to.kind == IR_BOOL)
        return (Value){operator_truth(machine, value), terms->zero, reduced(machine, value.marks)};
    if (from.kind == IR_FLOAT || to.kind == IR_FLOAT)
        return convert_real(machine, from, to, value);
    if (!term_is_false(value.object))
        return to.size_bytes == 8 ? value : address_narrow(machine, to, value);
    if (to.kind == IR_POINTER && !term_is_constant(value.bits))
        return value_unknown(machine->world, to, SYMBOL_UNKNOWN, "a pointer made from an integer");
    Term *exact = value.bits;
    value.bits = operator_fit(machine, exact, to);
    if (value.bits == exact || machine->world->probing || to.size_bytes > 4 ||
        (from.size_bytes == to.size_bytes && to.kind != IR_SIGNED))
        return value;
    // The upper half of an unsigned type holds what were negative numbers.
    const Wide largest = from.size_bytes == 8 ? INT64_MAX : type_range(from).high;
    Term *happens = term_within(terms, exact, (Interval){type_range(to).high + 1, largest});
    return term_is_false(happens) ? value : note_wrap(machine, node, value, exact, happens);
}
