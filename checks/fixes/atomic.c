// Turns `x += y;` and `x++;` into atomicAdd.
#include "checks/fixes/edit.h"

#include <string.h>

// atomicAdd converts the amount to the target's type before it adds, where `+=` converts the sum.
static bool has_overload(const Pass *pass, const IrNode *update)
{
    enum { FIRST_WITH_DOUBLE = 60 };
    const IrType type = update->type;
    const IrNode *sum = update->operands[1];
    return sum->op == IR_ADD && sum->operands[0]->op == IR_OLD && !(update->flags & IR_VOLATILE) &&
           (type.size_bytes == 4 ||
            (type.kind == IR_FLOAT && type.size_bytes == 8 && pass_gpu(pass)->capability >= FIRST_WITH_DOUBLE));
}

void fix_with_atomic(Pass *pass, const Event *update)
{
    const IrFunction *function = update->site.call->function;
    const IrNode *statement = statement_at(function->body, update->site.at), *node = update->site.node;
    const char *target = pass_spelling(pass, node, NULL), *text = pass_source(pass, node_range(statement));
    if (!text || !target || is_template(function) || statement_core(statement) != node || node->op != IR_UPDATE ||
        !has_overload(pass, node) || strncmp(text, target, strlen(target)) != 0)
        return;
    const char *rest = text + strlen(target);
    if (!strcmp(rest, "++;"))
        edit_replace(pass, statement->at, "atomicAdd(&%s, 1);", target);
    else if (!strncmp(rest, " += ", strlen(" += ")))
        edit_replace(pass, statement->at, "atomicAdd(&%s, %.*s);", target, (int)(strlen(rest) - strlen(" += ;")),
                     rest + strlen(" += "));
}
