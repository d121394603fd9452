#include "engine/exec/pool.h"

#include "engine/memory/content.h"
#include "engine/memory/object.h"
#include "engine/memory/state.h"

enum { MAX_ALIGNMENT = 4096 };

typedef struct {
    const IrNode *cursor; // its UPDATE or STORE
    size_t cursors, offsets;
    int64_t unit;
} Search;

static bool reads_local(const IrNode *node)
{
    for (size_t i = 0; i < node->count; i++)
        if (reads_local(node->operands[i]))
            return true;
    return node->op == IR_LOAD && node->operands[0]->op == IR_LOCAL && type_is_integer(node->type);
}

static void search_in(Search *search, const IrNode *node)
{
    const bool is_store = node->op == IR_UPDATE || node->op == IR_STORE;
    if (is_store && (node->operands[0]->op == IR_FIELD || node->operands[0]->op == IR_GLOBAL) &&
        reads_local(node->operands[1])) {
        search->cursor = node;
        search->cursors++;
    }
    if (node->op == IR_INDEX && node->operands[1]->op != IR_INT) {
        search->unit = node->number;
        search->offsets++;
    }
    for (size_t i = 0; i < node->count; i++)
        search_in(search, node->operands[i]);
}

int64_t pool_cursor_unit(const IrFunction *function)
{
    Search search = {0};
    search_in(&search, function->body);
    if (search.cursors != 1 || search.offsets != 1 || search.unit < 1)
        return 0;
    return search.cursor->type.kind == IR_POINTER ? 1 : search.unit;
}

Value pool_piece(Machine *machine, const IrNode *call, Value result, int64_t unit, State before, size_t first_write)
{
    World *world = machine->world;
    Terms *terms = machine->terms;
    const Object *pool = pointer_object(world, result);
    if (!pool || !pool->size || pool->space == SPACE_HOST || !machine_is_live(machine))
        return result;
    for (size_t i = first_write; i < world->journal.count; i++) {
        const Write write = world->journal.items[i];
        if (write.type.kind == IR_VOID || write.type.kind == IR_FLOAT || write.object->storage->is_ghost)
            continue;
        if (write.object->storage->slot && write.object->storage->slot->type.kind != IR_VOID)
            continue;
        Term *place = term_constant(terms, write.bytes.low);
        Term *from = term_times(
            terms, content_load(world, state_content_in(world, before, write.object), place, write.type).bits, unit);
        Term *to =
            term_times(terms, content_load(world, state_content(world, write.object), place, write.type).bits, unit);
        if (from == to || !interval_within(term_sub(terms, result.bits, from)->range, (Interval){0, MAX_ALIGNMENT}))
            continue;
        Marks *marks = value_mark(terms, &result);
        marks->window = call;
        marks->window_start = result.bits;
        marks->window_size = term_sub(terms, to, result.bits);
        break;
    }
    return result;
}
