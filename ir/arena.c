#include "ir/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE_BYTES = 4096, CHUNK_BYTES = 64 * 1024, LARGE_CHUNK_BYTES = 4 * 1024 * 1024 };

typedef struct ArenaChunk {
    struct ArenaChunk *previous;
    max_align_t data[];
} ArenaChunk;

static void *add_chunk(Arena *arena, size_t size_bytes)
{
    ArenaChunk *chunk = calloc(1, sizeof(ArenaChunk) + size_bytes);
    if (!chunk)
        abort();
    // Huge pages spare a large arena most of its page faults. Where there are none, nothing is lost.
    if (size_bytes >= LARGE_CHUNK_BYTES && arena->total_bytes >= LARGE_CHUNK_BYTES)
        (void)madvise((char *)chunk - (uintptr_t)chunk % PAGE_BYTES, size_bytes, MADV_HUGEPAGE);
    chunk->previous = arena->chunks;
    arena->chunks = chunk;
    arena->total_bytes += size_bytes;
    return chunk->data;
}

void *arena_alloc(Arena *arena, size_t size_bytes)
{
    const size_t alignment = alignof(max_align_t);
    size_bytes = size_bytes ? (size_bytes + alignment - 1) / alignment * alignment : alignment;
    if (size_bytes > CHUNK_BYTES / 4)
        return add_chunk(arena, size_bytes);
    if (size_bytes > arena->left_bytes) {
        // Large chunks come zeroed from the system, and cost nothing until they are used.
        arena->left_bytes = arena->total_bytes < LARGE_CHUNK_BYTES / 4 ? CHUNK_BYTES : LARGE_CHUNK_BYTES;
        arena->next = add_chunk(arena, arena->left_bytes);
    }
    void *memory = arena->next;
    arena->next += size_bytes;
    arena->left_bytes -= size_bytes;
    return memory;
}

void *arena_copy(Arena *arena, const void *data, size_t size_bytes)
{
    void *copy = arena_alloc(arena, size_bytes);
    if (size_bytes)
        memcpy(copy, data, size_bytes);
    return copy;
}

char *arena_string(Arena *arena, const char *text)
{
    return text ? arena_copy(arena, text, strlen(text) + 1) : NULL;
}

char *arena_vformat(Arena *arena, const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        abort();
    char *copy = arena_string(arena, text);
    free(text);
    return copy;
}

char *arena_format(Arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

void *arena_grow(Arena *arena, void *items, size_t count, size_t *capacity, size_t item_bytes)
{
    if (count < *capacity)
        return items;
    *capacity = count ? 2 * count : 4;
    void *grown = arena_alloc(arena, *capacity * item_bytes);
    if (count)
        memcpy(grown, items, count * item_bytes);
    return grown;
}

void arena_release(Arena *arena)
{
    while (arena->chunks) {
        ArenaChunk *chunk = arena->chunks;
        arena->chunks = chunk->previous;
        free(chunk);
    }
    *arena = (Arena){0};
}
