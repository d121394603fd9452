#include "ir/pool.h"

#include <stdlib.h>
#include <string.h>

// A macro can repeat one expression any number of times, and the search through them must stay short.
enum { MAX_EQUAL_NODES = 16 };

typedef struct IrPoolEntry {
    const void *item; // NULL when the entry is free
    uint32_t hash;
    uint32_t tag; // a text's or an array's length; for a node, the last function that it stood in
} Entry;

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 32;
}

static Entry *next_entry(const IrPoolTable *table, const Entry *entry)
{
    return &table->entries[(size_t)(entry - table->entries + 1) & (table->capacity - 1)];
}

// Where the search for a hash starts, in a table with room for one more.
static Entry *first_entry(IrPoolTable *table, uint32_t hash)
{
    if (4 * table->count >= 3 * table->capacity) {
        const IrPoolTable old = *table;
        table->capacity = old.capacity ? 2 * old.capacity : 256;
        table->entries = calloc(table->capacity, sizeof(Entry));
        if (!table->entries)
            abort();
        for (size_t i = 0; i < old.capacity; i++) {
            Entry *entry = &table->entries[old.entries[i].hash & (table->capacity - 1)];
            while (old.entries[i].item && entry->item)
                entry = next_entry(table, entry);
            if (old.entries[i].item)
                *entry = old.entries[i];
        }
        free(old.entries);
    }
    return &table->entries[hash & (table->capacity - 1)];
}

static const void *add(IrPoolTable *table, Entry *entry, Entry added)
{
    table->count++;
    *entry = added;
    return added.item;
}

const char *ir_pool_text(IrPool *pool, const char *text, size_t size_bytes)
{
    uint64_t hash = size_bytes;
    for (size_t i = 0; i < size_bytes; i += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, text + i, size_bytes - i < sizeof word ? size_bytes - i : sizeof word);
        hash = mix(hash, word);
    }
    Entry *entry = first_entry(&pool->texts, (uint32_t)hash);
    for (; entry->item; entry = next_entry(&pool->texts, entry))
        if (entry->hash == (uint32_t)hash && entry->tag == size_bytes && !memcmp(entry->item, text, size_bytes))
            return entry->item;
    const char *copy = memcpy(arena_alloc(pool->arena, size_bytes + 1), text, size_bytes);
    return add(&pool->texts, entry, (Entry){copy, (uint32_t)hash, (uint32_t)size_bytes});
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
        hash = mix(mix(mix(mix(hash, (uintptr_t)slots[i].name), (uintptr_t)slots[i].type_text), slots[i].at.line),
                   (uint64_t)slots[i].size_bytes);
    Entry *entry = first_entry(&pool->slots, (uint32_t)hash);
    for (; entry->item; entry = next_entry(&pool->slots, entry))
        if (entry->hash == (uint32_t)hash && entry->tag == count && are_same_slots(entry->item, slots, count))
            return entry->item;
    const IrSlot *copy = arena_copy(pool->arena, slots, count * sizeof *slots);
    return add(&pool->slots, entry, (Entry){copy, (uint32_t)hash, (uint32_t)count});
}

static uint32_t hash_node(const IrNode *node)
{
    uint64_t hash =
        mix(mix(node->op | (uint64_t)node->type.size_bytes << 16, (uintptr_t)node->text), (uint64_t)node->number);
    hash = mix(mix(hash, (uintptr_t)node->at.file), (uint64_t)node->at.line << 32 | node->at.column);
    for (uint32_t i = 0; i < node->count; i++)
        hash = mix(hash, (uintptr_t)node->operands[i]);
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
    Entry *entry = first_entry(&pool->nodes, hash);
    for (size_t taken = 0; entry->item; entry = next_entry(&pool->nodes, entry)) {
        if (entry->hash != hash || !is_same_node(entry->item, node))
            continue;
        if (entry->tag != pool->function || is_plain_leaf(node)) {
            entry->tag = pool->function;
            return entry->item;
        }
        if (++taken == MAX_EQUAL_NODES)
            return copy_node(pool, node);
    }
    return add(&pool->nodes, entry, (Entry){copy_node(pool, node), hash, pool->function});
}

void ir_pool_close(IrPool *pool)
{
    free(pool->texts.entries);
    free(pool->slots.entries);
    free(pool->nodes.entries);
    pool->texts = pool->slots = pool->nodes = (IrPoolTable){0};
}
