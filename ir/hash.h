// The hash table under the IR's pool, the unique terms and the engine's maps. Its user says when two items are equal:
//
//     HashEntry *entry = hash_search(arena, &table, hash);
//     for (; entry->item; entry = hash_next(&table, entry))
//         if (entry->hash == hash && is_equal(entry->item, wanted))
//             return entry->item;
//     hash_fill(&table, entry, (HashEntry){copy, hash, 0});
#ifndef CUVET_IR_HASH_H
#define CUVET_IR_HASH_H

#include "ir/arena.h"

#include <stdint.h>

typedef struct {
    const void *item; // NULL when the entry is free
    uint32_t hash;
    uint32_t tag; // the user's
} HashEntry;

// A zeroed HashTable is empty.
typedef struct {
    HashEntry *entries;
    size_t count, capacity;
} HashTable;

void hash_grow(Arena *arena, HashTable *table);
uint32_t hash_text(const char *text, size_t size_bytes);

static inline uint64_t hash_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 29;
}

// Where the search for a hash starts. The table must not be empty.
static inline HashEntry *hash_first(const HashTable *table, uint32_t hash)
{
    return &table->entries[hash & (table->capacity - 1)];
}

// The same, after making room for one more item.
static inline HashEntry *hash_search(Arena *arena, HashTable *table, uint32_t hash)
{
    if (3 * table->count >= 2 * table->capacity)
        hash_grow(arena, table);
    return hash_first(table, hash);
}

static inline HashEntry *hash_next(const HashTable *table, const HashEntry *entry)
{
    return &table->entries[(size_t)(entry - table->entries + 1) & (table->capacity - 1)];
}

// `free` is where the latest hash_search ended. Gives the item.
static inline const void *hash_fill(HashTable *table, HashEntry *free, HashEntry added)
{
    table->count++;
    *free = added;
    return added.item;
}

#endif
