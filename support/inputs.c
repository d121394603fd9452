#include "support/inputs.h"

#include "support/file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

void inputs_put(FILE *stream, InputFile input)
{
    (void)fprintf(stream, "%c%" PRIx64 " %s%c", input.kind, input.stamp, input.path, 0);
}

bool inputs_next(const char **next, const char *end, InputFile *input)
{
    const char *entry = *next, *stop = memchr(entry, 0, (size_t)(end - entry));
    if (!stop || stop == entry)
        return false;
    char *space;
    *input = (InputFile){.kind = (DependenceKind)*entry, .stamp = strtoull(entry + 1, &space, 16)};
    input->path = space + 1;
    *next = stop + 1;
    return *space == ' ';
}

uint64_t inputs_stamp_bytes(const void *data, size_t size_bytes)
{
    return XXH3_64bits(data, size_bytes) | 1;
}

uint64_t inputs_stamp_file(DependenceKind kind, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return 0;
    if (kind == INPUT_SYSTEM || kind == INPUT_ABSENT) {
        // Package stores give all files one time, so two versions behind a link may differ only in where they lie.
        char *real = realpath(path, NULL);
        const uint64_t facts[] = {(uint64_t)status.st_size, (uint64_t)status.st_mtim.tv_sec,
                                  (uint64_t)status.st_mtim.tv_nsec, real ? inputs_stamp_bytes(real, strlen(real)) : 0};
        free(real);
        return inputs_stamp_bytes(facts, sizeof facts);
    }
    Arena scratch = {0};
    Error error;
    size_t size_bytes;
    const char *bytes = file_read(&scratch, path, &size_bytes, &error);
    const uint64_t stamp = bytes ? inputs_stamp_bytes(bytes, size_bytes) : 0;
    arena_release(&scratch);
    return stamp;
}
