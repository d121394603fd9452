// What the repairs share: changing the user's source, finding its statements, and what its code does to variables.
#ifndef CUVET_CHECKS_FIXES_EDIT_H
#define CUVET_CHECKS_FIXES_EDIT_H

#include "checks/fixes/fixes.h"

// ---- edit.c ----

// Each does nothing when the place is in a macro's body.
void edit_replace(Pass *pass, Range at, const char *format, ...) __attribute__((format(printf, 3, 4)));
void edit_insert_before(Pass *pass, const IrNode *statement, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void edit_insert_after(Pass *pass, const IrNode *statement, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
// The text in parentheses, unless it is a single word.
const char *edit_operand(Pass *pass, const char *text);
// The file's text from the first token after the range; NULL when it cannot be read.
const char *edit_text_after(Pass *pass, Range at);

// ---- statement.c ----

bool range_holds(Range outer, Range inner);
// Where `call`, or what it calls, runs the event; nowhere when it does not.
Range place_in(const Call *call, const Event *event);
// The innermost statement under `root` that holds the place, and the one around a statement. Either may be NULL.
const IrNode *statement_at(const IrNode *root, Range at);
const IrNode *statement_parent(const IrNode *root, const IrNode *statement);
// The outermost statements inside a body or statement.
typedef LIST(const IrNode *) Statements;
Statements statements_in(Pass *pass, const IrNode *node);
// The one local variable that the statement sets, or NULL.
const IrSlot *statement_variable(const IrFunction *function, const IrNode *statement);
// The one expression or construct that the statement consists of; else the sequence of its parts.
const IrNode *statement_core(const IrNode *statement);
// Whether `node` lies in `root` under no condition and in no loop but a do-while.
bool always_runs(const IrNode *root, const IrNode *node);

// ---- effects.c ----

size_t count_operations(const IrNode *node, IrOp op);
// Whether running it once more, or not at all, changes nothing.
bool is_pure(const IrNode *node);
// Whether `node` is a LOAD of the variable, perhaps converted.
bool is_value_of(const IrNode *node, int64_t slot);
// How often code under `node` sets the variable or takes its address.
size_t count_changes(const IrNode *node, int64_t slot);
// Whether the expression is pure and would have the same value just before the statement that holds it.
bool is_same_before(const IrFunction *function, const IrNode *statement, const IrNode *expression);
// One text of a template stands for all its instantiations, also those that are not in view.
bool is_template(const IrFunction *function);

// ---- uniform.c ----

// Whether the threads of a block that have not exited all reach the statement, equally often, in each call of the
// function in the trace.
bool is_reached_by_all(Pass *pass, const IrFunction *function, const IrNode *statement);

#endif
