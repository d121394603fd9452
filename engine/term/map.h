// A hash table from pointers to pointers. It cannot be iterated, so addresses never influence results.
#ifndef CUVET_ENGINE_MAP_H
#define CUVET_ENGINE_MAP_H

#include "ir/arena.h"

// A zeroed Map is empty.
typedef struct {
    struct MapEntry *entries;
    size_t count, capacity;
} Map;

// NULL when the key is absent.
void *map_get(const Map *map, const void *key);
void map_put(Arena *arena, Map *map, const void *key, void *value);

#endif
