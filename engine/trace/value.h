// Making, joining and rewriting values.
#ifndef CUVET_ENGINE_VALUE_H
#define CUVET_ENGINE_VALUE_H

#include "engine/term/walk.h"
#include "engine/trace/event.h"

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

Value value_of(Terms *terms, Term *bits);
Value value_constant(Terms *terms, Wide number);
Value value_nothing(Terms *terms);
Value value_address(Terms *terms, const Object *object);
Value value_offset(Terms *terms, Value pointer, Wide bytes);

Value value_choice(Terms *terms, Term *condition, Value then, Value otherwise);
Value value_substitute(Terms *terms, Value value, const Binding *bindings, size_t count);
// A copy of the value's marks, which the value then has, to change.
Marks *value_mark(Terms *terms, Value *value);
// Copies the wrap. A value keeps only its first few.
Value value_add_wrap(Terms *terms, Value value, const Wrap *wrap);
// The marks of something computed from both; for a pointer, `a` is the pointer.
const Marks *marks_join(Terms *terms, const Marks *a, const Marks *b);

#endif
