#include "engine/term/map.h"

static uint32_t hash_of(const void *key)
{
    return (uint32_t)(hash_mix(0, (uintptr_t)key) >> 32);
}

static HashEntry *find(const Map *map, HashEntry *entry, const void *key)
{
    while (entry->item && entry->item != key)
        entry = hash_next(&map->keys, entry);
    return entry;
}

void *map_get(const Map *map, const void *key)
{
    const HashEntry *entry = map->keys.count ? find(map, hash_first(&map->keys, hash_of(key)), key) : NULL;
    return entry && entry->item ? map->values.items[entry->tag] : NULL;
}

void map_put(Arena *arena, Map *map, const void *key, void *value)
{
    HashEntry *entry = find(map, hash_search(arena, &map->keys, hash_of(key)), key);
    if (entry->item) {
        map->values.items[entry->tag] = value;
        return;
    }
    hash_fill(&map->keys, entry, (HashEntry){key, hash_of(key), (uint32_t)map->values.count});
    LIST_PUSH(arena, map->values, value);
}
