#include "engine/exec/address.h"

#include "engine/exec/operator.h"
#include "engine/memory/object.h"
#include "engine/trace/placement.h"

// Congruent modulo `period`, which divides PLACEMENT_PERIOD, to the object's address.
static Term *start_of(Machine *machine, Object *object, Wide period)
{
    Terms *terms = machine->terms;
    const int64_t alignment = placement_alignment(object);
    if (alignment >= period)
        return terms->zero;
    if (!object->start) {
        Term *behind = object->storage->behind;
        const bool is_callers = object->tensor || (behind && behind->depends == SYMBOL_OPEN);
        Symbol *symbol = symbol_new(terms, is_callers ? SYMBOL_OPEN : SYMBOL_UNKNOWN,
                                    (Interval){0, PLACEMENT_PERIOD / alignment - 1}, "where an object lies");
        object->start = term_times(terms, term_apply(terms, symbol, &behind, behind && !is_callers), alignment);
    }
    return object->start;
}

// The value modulo `period`.
static Term *low_bits(Machine *machine, Value value, Wide period)
{
    Terms *terms = machine->terms;
    Targets targets;
    pointer_targets(machine->world, value, &targets);
    Term *bits = NULL;
    for (size_t i = targets.count; i--;) {
        const Target *target = &targets.items[i];
        Term *start = target->object ? start_of(machine, target->object, period) : terms->zero;
        Term *here = term_mod(terms, term_add(terms, start, target->offset), term_constant(terms, period));
        bits = bits ? term_choice(terms, target->when, here, bits) : here;
    }
    return bits;
}

// Tests of alignment still work on it.
static Value with_unknown_top(Machine *machine, IrType type, Term *low)
{
    Terms *terms = machine->terms;
    const Interval tops = interval_div(type_range(type), (Interval){PLACEMENT_WIDEST_ACCESS, PLACEMENT_WIDEST_ACCESS});
    Term *top = term_fresh(terms, SYMBOL_UNKNOWN, tops, placement_lost);
    return value_of(terms, term_add(terms, term_times(terms, top, PLACEMENT_WIDEST_ACCESS), low));
}

static bool divides_period(Wide number)
{
    return number > 0 && PLACEMENT_PERIOD % number == 0;
}

// The address less its remainder. What is known of the object's alignment makes that exact.
static Value round_down(Machine *machine, IrType type, Value address, Wide multiple)
{
    Terms *terms = machine->terms;
    const Object *object = pointer_object(machine->world, address);
    if (object && multiple <= placement_alignment(object))
        address.bits = term_bitwise(terms, '&', address.bits, term_constant(terms, -multiple));
    else if (divides_period(multiple))
        address.bits = term_sub(terms, address.bits, low_bits(machine, address, multiple));
    else
        return (Value){value_unknown(machine->world, type, SYMBOL_UNKNOWN, placement_lost).bits, address.object,
                       &no_marks};
    return address;
}

Value address_arithmetic(Machine *machine, IrType type, IrOp op, Value a, Value b)
{
    Terms *terms = machine->terms;
    if (term_is_false(a.object) && (op == IR_ADD || op == IR_AND))
        return address_arithmetic(machine, type, op, b, a);
    const bool is_offset = term_is_false(b.object);
    Term *amount = term_wrap(terms, b.bits, type_range((IrType){IR_SIGNED, type.size_bytes}));
    const Wide mask = is_offset && term_is_constant(amount) ? amount->constant : 0;
    if (is_offset && (op == IR_ADD || op == IR_SUB)) {
        a.bits = op == IR_ADD ? term_add(terms, a.bits, amount) : term_sub(terms, a.bits, amount);
        return a;
    }
    if (op == IR_SUB && a.object == b.object)
        return value_of(terms, operator_fit(machine, term_sub(terms, a.bits, b.bits), type));
    if (op == IR_AND && mask < 0)
        return round_down(machine, type, a, -mask & (-mask - 1) ? WIDE_INFINITY : -mask);
    if (op == IR_REM && divides_period(mask))
        return value_of(terms, low_bits(machine, a, mask));
    for (Wide period = 2; op == IR_AND && mask && period <= PLACEMENT_PERIOD; period *= 2)
        if (mask < period)
            return value_of(terms, term_bitwise(terms, '&', low_bits(machine, a, period), amount));
    pointer_escape(machine->world, a);
    pointer_escape(machine->world, b);
    if (op != IR_OR && op != IR_XOR)
        return value_unknown(machine->world, type, SYMBOL_UNKNOWN, placement_lost);
    return with_unknown_top(machine, type,
                            term_bitwise(terms, op == IR_OR ? '|' : '^', low_bits(machine, a, PLACEMENT_WIDEST_ACCESS),
                                         low_bits(machine, b, PLACEMENT_WIDEST_ACCESS)));
}

// PTX takes an address in shared memory as 32 bits.
Value address_narrow(Machine *machine, IrType type, Value address)
{
    Targets targets;
    pointer_targets(machine->world, address, &targets);
    bool is_shared = type.size_bytes == 4;
    for (size_t i = 0; i < targets.count; i++)
        is_shared &= targets.items[i].object && targets.items[i].object->space == SPACE_SHARED;
    return is_shared ? address : with_unknown_top(machine, type, low_bits(machine, address, PLACEMENT_WIDEST_ACCESS));
}
