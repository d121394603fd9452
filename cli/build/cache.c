#include "cli/build/cache.h"

#include "support/file.h"
#include "support/inputs.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum { DEFAULT_LIMIT_MEBIBYTES = 2048 };

// The folder may hold other things; only files with this in their name are ever removed.
#define ENTRY_SUFFIX ".cuvet-cache"

void digest_add(Digest *digest, const void *data, size_t size_bytes)
{
    const XXH128_hash_t part = XXH3_128bits(data, size_bytes);
    const uint64_t both[] = {digest->low, digest->high, part.low64, part.high64};
    const XXH128_hash_t whole = XXH3_128bits(both, sizeof both);
    *digest = (Digest){whole.low64, whole.high64};
}

const char *digest_text(Arena *arena, Digest digest)
{
    return arena_format(arena, "%016" PRIx64 "%016" PRIx64, digest.high, digest.low);
}

void digest_add_text(Digest *digest, const char *text)
{
    digest_add(digest, text ? text : "", text ? strlen(text) + 1 : 0);
}

static const char *from_environment(Arena *arena, const char *name, const char *below)
{
    const char *value = getenv(name);
    return value && *value ? arena_format(arena, "%s%s", value, below) : NULL;
}

Cache cache_open(Arena *arena, const char *folder)
{
    if (!folder)
        folder = from_environment(arena, "CUVET_CACHE_DIR", "");
    if (!folder)
        folder = from_environment(arena, "XDG_CACHE_HOME", "/cuvet");
    if (!folder)
        folder = from_environment(arena, "HOME", "/.cache/cuvet");
    Error error;
    if (!folder || !folder_make(folder, &error))
        return (Cache){0};
    const char *limit = getenv("CUVET_CACHE_MIB");
    const int64_t mebibytes = limit ? strtol(limit, NULL, 10) : 0;
    Cache cache = {.folder = path_resolve(arena, folder),
                   .limit_bytes = (mebibytes > 0 && mebibytes <= INT32_MAX ? mebibytes : DEFAULT_LIMIT_MEBIBYTES)
                                  << 20};
    const uint64_t program = inputs_stamp_file(INPUT_USER, "/proc/self/exe");
    digest_add(&cache.build, &program, sizeof program);
    return cache;
}

static const char *entry_path(const Cache *cache, Arena *arena, Digest key)
{
    digest_add(&key, &cache->build, sizeof cache->build);
    return arena_format(arena, "%s/%s" ENTRY_SUFFIX, cache->folder, digest_text(arena, key));
}

// An entry is its data, then this.
static Digest seal(Digest key, const void *data, size_t size_bytes)
{
    digest_add(&key, data, size_bytes);
    return key;
}

const char *cache_get(const Cache *cache, Arena *arena, Digest key, size_t *size_bytes)
{
    if (!cache->folder)
        return NULL;
    Error error;
    const char *path = entry_path(cache, arena, key);
    char *entry = file_read(arena, path, size_bytes, &error);
    if (!entry || *size_bytes < sizeof(Digest))
        return NULL;
    *size_bytes -= sizeof(Digest);
    const Digest expected = seal(key, entry, *size_bytes);
    if (memcmp(entry + *size_bytes, &expected, sizeof expected) != 0)
        return NULL;
    entry[*size_bytes] = '\0';
    // The time of last use decides what is trimmed.
    (void)utimensat(AT_FDCWD, path, NULL, 0);
    return entry;
}

void cache_put(const Cache *cache, Digest key, const void *data, size_t size_bytes)
{
    if (!cache->folder)
        return;
    Arena scratch = {0};
    Error error;
    char *entry = arena_alloc(&scratch, size_bytes + sizeof(Digest));
    const Digest digest = seal(key, data, size_bytes);
    memcpy(mempcpy(entry, data, size_bytes), &digest, sizeof digest);
    (void)file_write(entry_path(cache, &scratch, key), entry, size_bytes + sizeof digest, &error);
    arena_release(&scratch);
}

typedef struct {
    const char *path;
    int64_t size_bytes;
    int64_t used_nanoseconds;
} Entry;

static int newest_first(const void *left_item, const void *right_item)
{
    const Entry *left = left_item, *right = right_item;
    return (left->used_nanoseconds < right->used_nanoseconds) - (left->used_nanoseconds > right->used_nanoseconds);
}

void cache_trim(const Cache *cache)
{
    DIR *folder = cache->folder ? opendir(cache->folder) : NULL;
    if (!folder)
        return;
    Arena scratch = {0};
    LIST(Entry) entries = {0};
    struct stat status;
    for (const struct dirent *item; (item = readdir(folder));) {
        const char *path = path_join(&scratch, cache->folder, item->d_name);
        if (strstr(item->d_name, ENTRY_SUFFIX) && stat(path, &status) == 0)
            LIST_PUSH(&scratch, entries,
                      (Entry){path, status.st_size, (status.st_mtim.tv_sec * 1000000000) + status.st_mtim.tv_nsec});
    }
    if (entries.count)
        qsort(entries.items, entries.count, sizeof(Entry), newest_first);
    int64_t total_bytes = 0;
    for (size_t i = 0; i < entries.count; i++) {
        total_bytes += entries.items[i].size_bytes;
        if (total_bytes > cache->limit_bytes)
            (void)unlink(entries.items[i].path);
    }
    (void)closedir(folder);
    arena_release(&scratch);
}
