// A hash table from pointers to pointers. It cannot be iterated, so addresses never influence results.
#ifndef CUVET_ENGINE_MAP_H
#define CUVET_ENGINE_MAP_H

#include "ir/hash.h"

// A zeroed Map is empty.
typedef struct {
    HashTable keys; // tagged with their values' places
    LIST(void *) values;
} Map;

// NULL when the key is absent.
void *map_get(const Map *map, const void *key);
void map_put(Arena *arena, Map *map, const void *key, void *value);

#endif
