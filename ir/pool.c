#include "ir/pool.h"

#include <string.h>

// A macro can repeat one expression any number of times, and the search through them must stay short.
enum { MAX_EQUAL_NODES = 16 };

// An entry's tag is a text's or an array's length; for a node, the last function that it stood in.

const char *ir_pool_text(IrPool *pool, const char *text, size_t size_bytes)
{
    const uint32_t hash = hash_text(text, size_bytes);
    HashEntry *entry = hash_search(&pool->scratch, &pool->texts, hash);
    for (; entry->item; entry = hash_next(&pool->texts, entry))
        if (entry->hash == hash && entry->tag == size_bytes && !memcmp(entry->item, text, size_bytes))
            return entry->item;
    const char *copy = memcpy(arena_alloc(pool->arena, size_bytes + 1), text, size_bytes);
    return hash_fill(&pool->texts, entry, (HashEntry){copy, hash, (uint32_t)size_bytes});
}

static bool is_same_range(Range left, Range right)
{
    return left.file == right.file && left.line == right.line && left.column == right.column &&
           left.end_line == right.end_line && left.end_column == right.end_column && left.in_macro == right.in_macro;
}

static bool is_same_type(IrType left, IrType right)
{
    return left.kind == right.kind && left.size_bytes == right.size_bytes;
}

static bool are_same_slots(const IrSlot *left, const IrSlot *right, size_t count)
{
    for (; count; count--, left++, right++)
        if (left->name != right->name || left->type_text != right->type_text ||
            !is_same_type(left->type, right->type) || left->size_bytes != right->size_bytes ||
            left->element_bytes != right->element_bytes || left->by_address != right->by_address ||
            left->read_only != right->read_only || !is_same_range(left->at, right->at))
            return false;
    return true;
}

const IrSlot *ir_pool_slots(IrPool *pool, const IrSlot *slots, size_t count)
{
    if (!count)
        return NULL;
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++)
        hash = hash_mix(hash_mix(hash_mix(hash_mix(hash, (uintptr_t)slots[i].name), (uintptr_t)slots[i].type_text),
                                 slots[i].at.line),
                        (uint64_t)slots[i].size_bytes);
    HashEntry *entry = hash_search(&pool->scratch, &pool->slots, (uint32_t)hash);
    for (; entry->item; entry = hash_next(&pool->slots, entry))
        if (entry->hash == (uint32_t)hash && entry->tag == count && are_same_slots(entry->item, slots, count))
            return entry->item;
    const IrSlot *copy = arena_copy(pool->arena, slots, count * sizeof *slots);
    return hash_fill(&pool->slots, entry, (HashEntry){copy, (uint32_t)hash, (uint32_t)count});
}

static uint32_t hash_node(const IrNode *node)
{
    uint64_t hash = hash_mix(hash_mix(node->op | (uint64_t)node->type.size_bytes << 16, (uintptr_t)node->text),
                             (uint64_t)node->number);
    hash = hash_mix(hash_mix(hash, (uintptr_t)node->at.file), (uint64_t)node->at.line << 32 | node->at.column);
    for (uint32_t i = 0; i < node->count; i++)
        hash = hash_mix(hash, (uintptr_t)node->operands[i]);
    return (uint32_t)hash;
}

static bool is_same_node(const IrNode *left, const IrNode *right)
{
    return left->op == right->op && is_same_type(left->type, right->type) && left->flags == right->flags &&
           left->number == right->number && left->text == right->text && left->count == right->count &&
           left->alignment_bytes == right->alignment_bytes && is_same_range(left->at, right->at) &&
           (!left->count ||
            !memcmp((const void *)left->operands, (const void *)right->operands, left->count * sizeof(IrNode *)));
}

static const IrNode *copy_node(IrPool *pool, const IrNode *node)
{
    const size_t operand_bytes = node->count * sizeof(IrNode *);
    IrNode *copy = arena_alloc(pool->arena, sizeof *node + operand_bytes);
    *copy = *node;
    copy->operands =
        node->count ? (const IrNode **)memcpy(copy + 1, (const void *)node->operands, operand_bytes) : NULL;
    return copy;
}

// These say nothing of a place, so they may stand in one function many times.
static bool is_plain_leaf(const IrNode *node)
{
    return node->op == IR_INT || node->op == IR_LOCAL || node->op == IR_FUNCTION || node->op == IR_GLOBAL;
}

const IrNode *ir_pool_node(IrPool *pool, const IrNode *node)
{
    if (node->op == IR_LOOP || (!node->at.file && !is_plain_leaf(node)))
        return copy_node(pool, node);
    const bool names_symbol = node->op == IR_FUNCTION || node->op == IR_GLOBAL;
    // Equal nodes of two units never have equal hashes.
    const uint32_t hash = hash_node(node) + (names_symbol ? pool->unit : 0);
    HashEntry *entry = hash_search(&pool->scratch, &pool->nodes, hash);
    for (size_t taken = 0; entry->item; entry = hash_next(&pool->nodes, entry)) {
        if (entry->hash != hash || !is_same_node(entry->item, node))
            continue;
        if (entry->tag != pool->function || is_plain_leaf(node)) {
            entry->tag = pool->function;
            return entry->item;
        }
        if (++taken == MAX_EQUAL_NODES)
            return copy_node(pool, node);
    }
    return hash_fill(&pool->nodes, entry, (HashEntry){copy_node(pool, node), hash, pool->function});
}

void ir_pool_close(IrPool *pool)
{
    arena_release(&pool->scratch);
    pool->texts = pool->slots = pool->nodes = (HashTable){0};
}
