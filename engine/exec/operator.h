// C's operators on symbolic values, with explicit wrap-around.
#ifndef CUVET_ENGINE_OPERATOR_H
#define CUVET_ENGINE_OPERATOR_H

#include "engine/exec/machine.h"

// `op` is one of ADD to COMPLEMENT; a unary one ignores `b`. The result has the type of `node`.
Value operator_arithmetic(Machine *machine, const IrNode *node, IrOp op, Value a, Value b);
// `op` is one of EQ to GE, and `type` that of the operands.
Term *operator_compare(Machine *machine, IrOp op, IrType type, Value a, Value b);
Value operator_convert(Machine *machine, const IrNode *node, IrType from, IrType to, Value value);
Term *operator_truth(Machine *machine, Value value);
// `exact` brought into the type; unchanged when the path shows that it fits.
Term *operator_fit(Machine *machine, Term *exact, IrType type);

#endif
