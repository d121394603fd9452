#include "support/spool.h"

#include "support/file.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MEMORY_BYTES = 16 << 20, SMALL_TEXT_BYTES = 16 << 10 };

// The file loses its name at once, so that a kill leaves nothing behind.
static bool open_file(Spool *spool)
{
    Error error;
    const char *folder = folder_make_temporary(&spool->arena, &error);
    if (!folder)
        return false;
    spool->descriptor = open(path_join(&spool->arena, folder, "spool"), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    folder_remove(folder);
    spool->has_file = spool->descriptor >= 0;
    return spool->has_file;
}

static const char *map_copy(Spool *spool, const char *text, size_t size_bytes)
{
    const off_t start = (off_t)spool->file_bytes;
    if (pwrite(spool->descriptor, text, size_bytes, start) != (ssize_t)size_bytes ||
        pwrite(spool->descriptor, "", 1, start + (off_t)size_bytes) != 1)
        return NULL;
    char *mapped = mmap(NULL, size_bytes + 1, PROT_READ, MAP_SHARED, spool->descriptor, start);
    if (mapped == MAP_FAILED)
        return NULL;
    const size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    spool->file_bytes += (size_bytes / page_bytes + 1) * page_bytes;
    LIST_PUSH(&spool->arena, spool->mappings, (SpoolMapping){mapped, size_bytes + 1});
    return mapped;
}

const char *spool_keep(Spool *spool, const char *text, size_t size_bytes)
{
    const bool fits = size_bytes < SMALL_TEXT_BYTES || spool->arena.total_bytes + size_bytes < MEMORY_BYTES;
    const char *mapped = !fits && (spool->has_file || open_file(spool)) ? map_copy(spool, text, size_bytes) : NULL;
    return mapped ? mapped : memcpy(arena_alloc(&spool->arena, size_bytes + 1), text, size_bytes);
}

void spool_evict(const Spool *spool, const char *text)
{
    for (size_t i = 0; spool && i < spool->mappings.count; i++)
        if (spool->mappings.items[i].text == text)
            (void)madvise(spool->mappings.items[i].text, spool->mappings.items[i].size_bytes, MADV_DONTNEED);
}

void spool_release(Spool *spool)
{
    for (size_t i = 0; i < spool->mappings.count; i++)
        (void)munmap(spool->mappings.items[i].text, spool->mappings.items[i].size_bytes);
    if (spool->has_file)
        close(spool->descriptor);
    arena_release(&spool->arena);
    *spool = (Spool){0};
}
