#include "ir/hash.h"

#include <string.h>

enum { FIRST_CAPACITY = 16, LARGE_CAPACITY = 1 << 18 };

void hash_grow(Arena *arena, HashTable *table)
{
    const HashTable old = *table;
    table->capacity = !old.capacity ? FIRST_CAPACITY : old.capacity * (old.capacity < LARGE_CAPACITY ? 4 : 2);
    table->entries = ARENA_ARRAY(arena, HashEntry, table->capacity);
    for (size_t i = 0; i < old.capacity; i++) {
        if (!old.entries[i].item)
            continue;
        HashEntry *entry = hash_first(table, old.entries[i].hash);
        while (entry->item)
            entry = hash_next(table, entry);
        *entry = old.entries[i];
    }
}

uint32_t hash_text(const char *text, size_t size_bytes)
{
    uint64_t hash = size_bytes;
    for (size_t i = 0; i < size_bytes; i += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, text + i, size_bytes - i < sizeof word ? size_bytes - i : sizeof word);
        hash = hash_mix(hash, word);
    }
    return (uint32_t)hash;
}
