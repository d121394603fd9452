// Region allocation: everything in an arena is released at once.
#ifndef CUVET_IR_ARENA_H
#define CUVET_IR_ARENA_H

#include <stdarg.h>
#include <stddef.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

// A zeroed Arena is empty and ready for use.
typedef struct Arena {
    struct ArenaChunk *chunks;
    char *next;
    size_t left_bytes;
    size_t total_bytes;
} Arena;

// Zeroed memory, aligned for any type. Never NULL: running out of memory aborts, which the plugin and the command
// contain like any other internal failure.
void *arena_alloc(Arena *arena, size_t size_bytes) __attribute__((returns_nonnull));
void *arena_copy(Arena *arena, const void *data, size_t size_bytes) __attribute__((returns_nonnull));
// A copy of `text`; NULL for NULL.
char *arena_string(Arena *arena, const char *text);
char *arena_format(Arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
char *arena_vformat(Arena *arena, const char *format, va_list arguments) __attribute__((format(printf, 2, 0)));
void arena_release(Arena *arena);

#define ARENA_NEW(arena, Type) ((Type *)arena_alloc((arena), sizeof(Type)))
#define ARENA_ARRAY(arena, Type, count) ((Type *)arena_alloc((arena), sizeof(Type) * (count)))

// A growing array in an arena; a zeroed one is empty. Pushing may move the items.
#define LIST(Type)              \
    struct {                    \
        Type *items;            \
        size_t count, capacity; \
    }
#define LIST_PUSH(arena, list, ...)                                                                   \
    ((list).items = (__typeof__((list).items))arena_grow((arena), (void *)(list).items, (list).count, \
                                                         &(list).capacity, sizeof(*(list).items)),    \
     (list).items[(list).count] = (__VA_ARGS__), (void)(list).count++)

// `items`, or a larger copy of it, with room for one more.
void *arena_grow(Arena *arena, void *items, size_t count, size_t *capacity, size_t item_bytes)
    __attribute__((returns_nonnull));

#endif
