// What an object holds: an immutable log of writes, which a load reads backwards.
#ifndef CUVET_ENGINE_CONTENT_H
#define CUVET_ENGINE_CONTENT_H

#include "engine/memory/world.h"

// In all of these, `before` is what the write does not cover; NULL says that it covers the whole object.
// Makes it what the object holds while the state has nothing for it, which outlasts every state.
void content_start(World *world, Object *object, Content *content);
Content *content_zero(World *world);
Content *content_unset(World *world, const Object *variable);
// What an object holds before anything is known about it.
Content *content_initial(World *world, const Object *object);
// Open values whose symbols have the name `why`.
Content *content_named(World *world, const char *why);
Content *content_behind(World *world, Term *pointer);
// Unknown values within `bytes`, which differ from one iteration to the next, and between threads if it is private.
Content *content_forget(World *world, const Object *object, Content *before, Interval bytes);
// Says that what content_forget has just made most likely still holds what `earlier` did; see term_as_before.
void content_recall(Content *forgotten, Content *earlier);
// Narrows what content_forget has just made to a stripe.
Content *content_stripe(Content *forgotten, Content *before, Stripe stripe);
// The size of the scalar that the latest write stored; 0 for any other write.
Wide content_last_store_bytes(const Content *content);
Content *content_store(World *world, Content *before, Term *offset, IrType type, Value value);
Content *content_fill(World *world, Content *before, Term *offset, Term *bytes, Term *byte);
Content *content_copy(World *world, Content *before, Term *offset, Term *bytes, Content *source, Term *source_offset);
// An integer `value` wherever `is_there` holds. Both are in terms of the symbol `offset`. `before` must not know the
// bytes.
Content *content_map(World *world, Content *before, Term *offset, Term *is_there, IrType type, Term *value);
// What `old` held, at each byte `offset` for which `is_kept` holds. Each stretch where it does not has at least
// `gap_bytes`.
Content *content_keep(World *world, Content *before, Term *offset, Term *is_kept, Wide gap_bytes, Content *old);
// The characters of a literal, with the zero at their end.
Content *content_text(World *world, const char *text);
// Whether the latest write that it holds may have left known integers, and is not itself a summary of a launch.
bool content_knows_integers(const Content *content);
// `count` copies of the first `stride` bytes at `source_offset`.
Content *content_tile(World *world, Content *before, Term *offset, Term *count, Wide stride, Content *source,
                      Term *source_offset);
// The effect of `count` rounds of a loop whose round `iteration` turns `head` into `tail`, when each round writes a
// slice of its own; else NULL.
Content *content_repeat(World *world, const Object *object, Content *before, Content *head, Content *tail,
                        Term *iteration, Term *count);
Content *content_choice(World *world, Term *condition, Content *then, Content *otherwise);

Value content_load(World *world, Content *content, Term *offset, IrType type);
// A value that stands for whatever is there, without looking.
Value content_datum(World *world, Content *content, Term *offset, IrType type);

#endif
