// What an object holds: an immutable log of writes, which a load reads backwards.
#ifndef CUVET_ENGINE_CONTENT_H
#define CUVET_ENGINE_CONTENT_H

#include "engine/exec/machine.h"

// In all of these, `before` is what the write does not cover; NULL says that it covers the whole object.
// Makes it what the object holds while the state has nothing for it, which outlasts every state.
void content_start(Machine *machine, Object *object, Content *content);
Content *content_zero(Machine *machine);
Content *content_unset(Machine *machine, const Object *variable);
// What an object holds before anything is known about it.
Content *content_initial(Machine *machine, const Object *object);
// Open values whose symbols have the name `why`.
Content *content_named(Machine *machine, const char *why);
Content *content_behind(Machine *machine, Term *pointer);
// Unknown values within `bytes`, which differ from one iteration to the next, and between threads if it is private.
Content *content_forget(Machine *machine, const Object *object, Content *before, Interval bytes);
Content *content_store(Machine *machine, Content *before, Term *offset, IrType type, Value value);
Content *content_fill(Machine *machine, Content *before, Term *offset, Term *bytes, Term *byte);
Content *content_copy(Machine *machine, Content *before, Term *offset, Term *bytes, Content *source,
                      Term *source_offset);
// `count` copies of the first `stride` bytes at `source_offset`.
Content *content_tile(Machine *machine, Content *before, Term *offset, Term *count, Wide stride, Content *source,
                      Term *source_offset);
// The effect of `count` rounds of a loop whose round `iteration` turns `head` into `tail`, when each round writes a
// slice of its own; else NULL.
Content *content_repeat(Machine *machine, const Object *object, Content *before, Content *head, Content *tail,
                        Term *iteration, Term *count);
Content *content_choice(Machine *machine, Term *condition, Content *then, Content *otherwise);

Value content_load(Machine *machine, Content *content, Term *offset, IrType type);
// A value that stands for whatever is there, without looking.
Value content_datum(Machine *machine, Content *content, Term *offset, IrType type);

#endif
