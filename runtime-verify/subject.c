#include "runtime-verify/subject.h"

#include <string.h>

Range finding_anchor(const Finding *finding, const char *role)
{
    for (size_t i = 0; i < finding->anchors.count; i++)
        if (!strcmp(finding->anchors.items[i].role, role))
            return finding->anchors.items[i].at;
    return (Range){0};
}

static const Fact *find_fact(const Finding *finding, const char *name)
{
    for (size_t i = 0; i < finding->facts.count; i++)
        if (!strcmp(finding->facts.items[i].name, name))
            return &finding->facts.items[i];
    return NULL;
}

int64_t finding_number(const Finding *finding, const char *name, int64_t otherwise)
{
    const Fact *fact = find_fact(finding, name);
    return fact && !fact->text ? fact->number : otherwise;
}

const char *finding_text(const Finding *finding, const char *name)
{
    const Fact *fact = find_fact(finding, name);
    return fact && fact->text ? fact->text : "";
}

bool strings_hold(Strings strings, const char *text)
{
    for (size_t i = 0; text && i < strings.count; i++)
        if (!strcmp(strings.items[i], text))
            return true;
    return false;
}

void strings_add_once(Arena *arena, Strings *strings, const char *text)
{
    if (!strings_hold(*strings, text))
        LIST_PUSH(arena, *strings, text);
}

Strings strings_replace(Arena *arena, Strings strings, const char *from, const char *to)
{
    Strings copy = {0};
    for (size_t i = 0; i < strings.count; i++)
        LIST_PUSH(arena, copy, strcmp(strings.items[i], from) ? strings.items[i] : to);
    return copy;
}
