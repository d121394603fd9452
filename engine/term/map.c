#include "engine/term/map.h"

#include <stdint.h>

typedef struct MapEntry {
    const void *key;
    void *value;
} MapEntry;

static MapEntry *find(const Map *map, const void *key)
{
    size_t index = (size_t)((uintptr_t)key * 0x9e3779b97f4a7c15U >> 32);
    for (;; index++) {
        MapEntry *entry = &map->entries[index & (map->capacity - 1)];
        if (!entry->key || entry->key == key)
            return entry;
    }
}

void *map_get(const Map *map, const void *key)
{
    return map->capacity ? find(map, key)->value : NULL;
}

void map_put(Arena *arena, Map *map, const void *key, void *value)
{
    if (2 * map->count >= map->capacity) {
        const Map old = *map;
        map->capacity = old.capacity ? 4 * old.capacity : 16;
        map->entries = ARENA_ARRAY(arena, MapEntry, map->capacity);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.entries[i].key)
                *find(map, old.entries[i].key) = old.entries[i];
    }
    MapEntry *entry = find(map, key);
    map->count += !entry->key;
    *entry = (MapEntry){key, value};
}
