// Making, joining and rewriting values.
#ifndef CUVET_ENGINE_VALUE_H
#define CUVET_ENGINE_VALUE_H

#include "engine/exec/machine.h"

#define TYPE_BOOL ((IrType){IR_BOOL, 1})
#define TYPE_INT ((IrType){IR_SIGNED, 4})
#define TYPE_UNSIGNED ((IrType){IR_UNSIGNED, 4})
#define TYPE_LONG ((IrType){IR_SIGNED, 8})
#define TYPE_SIZE ((IrType){IR_UNSIGNED, 8})
#define TYPE_POINTER ((IrType){IR_POINTER, 8})
#define TYPE_NONE ((IrType){IR_VOID, 0})

extern const Marks no_marks;

static inline bool type_is_integer(IrType type)
{
    return type.kind == IR_BOOL || type.kind == IR_SIGNED || type.kind == IR_UNSIGNED;
}

static inline bool type_equal(IrType a, IrType b)
{
    return a.kind == b.kind && a.size_bytes == b.size_bytes;
}

// The values of a scalar's `bits`.
Interval type_range(IrType type);

Value value_of(const Machine *machine, Term *bits);
Value value_constant(Machine *machine, Wide number);
Value value_nothing(const Machine *machine);
Value value_address(Machine *machine, const Object *object);
Value value_offset(Machine *machine, Value pointer, Wide bytes);
// A new value that varies with the context. `why` is for the user.
Value value_unknown(Machine *machine, IrType type, SymbolKind kind, const char *why);
// What a symbol's term stands for: itself, or for a pointer, memory of its own that exists when the term is not zero.
Value value_of_symbol(Machine *machine, IrType type, Term *symbol);
// The range for a symbol that value_of_symbol will get.
Interval value_symbol_range(IrType type);

Value value_choice(Machine *machine, Term *condition, Value then, Value otherwise);
Value value_substitute(Machine *machine, Value value, const Binding *bindings, size_t count);
// A copy of the value's marks, which the value then has, to change.
Marks *value_mark(Machine *machine, Value *value);
// Copies the wrap. A value keeps only its first few.
Value value_add_wrap(Machine *machine, Value value, const Wrap *wrap);
// The marks of something computed from both; for a pointer, `a` is the pointer.
const Marks *marks_join(Machine *machine, const Marks *a, const Marks *b);

#endif
