#include "report/patch.h"

#include <string.h>

static bool comes_before(const Splice *left, const Splice *right)
{
    return left->file == right->file ? left->to <= right->from : strcmp(left->file->path, right->file->path) < 0;
}

// `inherited` splices belong to other findings; within one fix, equal insertions such as two `)` both count.
static bool add_splice(Arena *arena, Patch *patch, Patch inherited, Splice splice)
{
    for (size_t i = 0; i < inherited.count; i++) {
        const Splice *old = &inherited.items[i];
        if (old->file == splice.file && old->from == splice.from && old->to == splice.to &&
            strcmp(old->text, splice.text) == 0)
            return true;
    }
    size_t position = 0;
    while (position < patch->count && comes_before(&patch->items[position], &splice))
        position++;
    if (position < patch->count && !comes_before(&splice, &patch->items[position]))
        return false;
    LIST_PUSH(arena, *patch, splice);
    memmove(&patch->items[position + 1], &patch->items[position], (patch->count - 1 - position) * sizeof splice);
    patch->items[position] = splice;
    return true;
}

bool patch_extend(Sources *sources, Patch patch, const Finding *finding, Patch *extended)
{
    *extended =
        (Patch){arena_copy(sources->arena, patch.items, patch.count * sizeof(Splice)), patch.count, patch.count};
    for (size_t i = 0; i < finding->fix.count; i++) {
        const Edit *edit = &finding->fix.items[i];
        Splice splice = {.file = sources_file(sources, edit->at.file)};
        if (!splice.file || !source_span(splice.file, edit->at, &splice.from, &splice.to))
            return false;
        splice.text = source_spell_endings(sources->arena, splice.file, edit->at.line, edit->text);
        if (!add_splice(sources->arena, extended, patch, splice))
            return false;
    }
    return true;
}

const char *patch_file_bytes(Arena *arena, Patch patch, const SourceFile *file, size_t *size_bytes)
{
    size_t room_bytes = file->size_bytes + 1, copied = 0;
    for (size_t i = 0; i < patch.count; i++)
        room_bytes += strlen(patch.items[i].text);
    char *patched = arena_alloc(arena, room_bytes), *end = patched;
    for (size_t i = 0; i < patch.count; i++) {
        const Splice *splice = &patch.items[i];
        if (splice->file != file)
            continue;
        end = stpcpy(mempcpy(end, file->bytes + copied, splice->from - copied), splice->text);
        copied = splice->to;
    }
    end = mempcpy(end, file->bytes + copied, file->size_bytes - copied);
    *size_bytes = (size_t)(end - patched);
    return patched;
}

uint32_t patch_original_line(Patch patch, const SourceFile *file, size_t patched_offset)
{
    size_t offset = patched_offset;
    for (size_t i = 0; i < patch.count; i++) {
        const Splice *splice = &patch.items[i];
        if (splice->file != file || offset < splice->from)
            continue;
        if (offset < splice->from + strlen(splice->text)) {
            offset = splice->from;
            break;
        }
        offset = offset - strlen(splice->text) + (splice->to - splice->from);
    }
    uint32_t line = 1;
    while (line < file->line_starts.count && file->line_starts.items[line] <= offset)
        line++;
    return line;
}
