#include "runtime-verify/patch.h"

#include <stdlib.h>
#include <string.h>

// In the order in which they stand at one offset.
typedef enum { CHANGE_CLOSE, CHANGE_INSERT, CHANGE_OPEN, CHANGE_REPLACE } ChangeKind;

typedef struct Change {
    const SourceFile *file;
    size_t offset;
    ChangeKind kind;
    size_t span_bytes; // of the piece that is wrapped or replaced
    size_t number;
    const char *text;
} Change;

const Tokens *patch_tokens(Patch *patch, const char *path)
{
    const SourceFile *file = sources_file(patch->sources, path);
    if (!file)
        return NULL;
    for (size_t i = 0; i < patch->files.count; i++)
        if (patch->files.items[i]->file == file)
            return patch->files.items[i];
    const Tokens *tokens = tokens_read(patch->sources->arena, file);
    LIST_PUSH(patch->sources->arena, patch->files, tokens);
    return tokens;
}

Piece patch_piece(Patch *patch, Range at)
{
    const Tokens *tokens = patch_tokens(patch, at.file);
    return tokens ? tokens_piece(tokens, at) : (Piece){0};
}

static void add(Patch *patch, Piece piece, ChangeKind kind, const char *text)
{
    size_t from = piece.tokens->list.items[piece.first].from, to = piece.tokens->list.items[piece.last].to;
    Change change = {piece.tokens->file, kind >= CHANGE_OPEN ? from : to, kind, to - from, patch->changes.count, text};
    LIST_PUSH(patch->sources->arena, patch->changes, change);
}

void patch_wrap(Patch *patch, Piece piece, const char *before, const char *after)
{
    add(patch, piece, CHANGE_OPEN, before);
    add(patch, piece, CHANGE_CLOSE, after);
}

void patch_replace(Patch *patch, Piece piece, const char *text)
{
    add(patch, piece, CHANGE_REPLACE, text);
}

void patch_insert_after(Patch *patch, const Tokens *tokens, size_t index, const char *text)
{
    add(patch, (Piece){tokens, index, index, false}, CHANGE_INSERT, text);
}

bool patch_changes(const Patch *patch, const char *path)
{
    for (size_t i = 0; i < patch->changes.count; i++)
        if (!strcmp(patch->changes.items[i].file->path, path))
            return true;
    return false;
}

static int order(size_t left, size_t right)
{
    return (left > right) - (left < right);
}

static int compare_changes(const void *first, const void *second)
{
    const Change *left = first, *right = second;
    if (left->offset != right->offset)
        return order(left->offset, right->offset);
    if (left->kind != right->kind)
        return order(left->kind, right->kind);
    int outer_first = left->span_bytes != right->span_bytes ? order(right->span_bytes, left->span_bytes)
                                                            : order(left->number, right->number);
    return left->kind == CHANGE_CLOSE ? -outer_first : outer_first;
}

const char *patch_apply(Patch *patch, const SourceFile *file, size_t *size_bytes)
{
    size_t room_bytes = file->size_bytes + 1, copied = 0;
    for (size_t i = 0; i < patch->changes.count; i++)
        room_bytes += strlen(patch->changes.items[i].text);
    if (patch->changes.count)
        qsort(patch->changes.items, patch->changes.count, sizeof(Change), compare_changes);
    char *text = arena_alloc(patch->sources->arena, room_bytes), *end = text;
    for (size_t i = 0; i < patch->changes.count; i++) {
        const Change *change = &patch->changes.items[i];
        if (change->file != file || change->offset < copied)
            continue;
        end = stpcpy(mempcpy(end, file->bytes + copied, change->offset - copied), change->text);
        copied = change->offset + (change->kind == CHANGE_REPLACE ? change->span_bytes : 0);
    }
    end = mempcpy(end, file->bytes + copied, file->size_bytes - copied);
    *size_bytes = (size_t)(end - text);
    return text;
}
