#include "engine/memory/scratch.h"

#include <stdalign.h>
#include <string.h>

enum { BLOCK_BYTES = 16 * 1024 };

void *scratch_copy(Scratch *scratch, const void *data, size_t size_bytes)
{
    const size_t room = (size_bytes + alignof(void *) - 1) / alignof(void *) * alignof(void *);
    size_t start = scratch->used_bytes;
    if (start % BLOCK_BYTES + room > BLOCK_BYTES)
        start += BLOCK_BYTES - start % BLOCK_BYTES;
    if (start / BLOCK_BYTES == scratch->blocks.count)
        LIST_PUSH(scratch->arena, scratch->blocks, (char *)arena_alloc(scratch->arena, BLOCK_BYTES));
    scratch->used_bytes = start + room;
    return memcpy(scratch->blocks.items[start / BLOCK_BYTES] + start % BLOCK_BYTES, data, size_bytes);
}

void scratch_rewind(Scratch *scratch, size_t mark)
{
    scratch->used_bytes = mark > scratch->kept_bytes ? mark : scratch->kept_bytes;
}

void scratch_keep(Scratch *scratch)
{
    scratch->kept_bytes = scratch->used_bytes;
}
