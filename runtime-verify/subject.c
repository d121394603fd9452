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

const ProgramUnit *program_unit(const Program *program, const char *file)
{
    for (size_t i = 0; file && i < program->units.count; i++)
        if (!strcmp(program->units.items[i].file, file))
            return &program->units.items[i];
    return NULL;
}

const ProgramUnit *program_unit_with(const Program *program, const char *file)
{
    const ProgramUnit *found = program_unit(program, file);
    for (size_t i = 0; !found && i < program->units.count; i++) {
        const ProgramUnit *unit = &program->units.items[i];
        found = strings_hold(unit->files.count ? unit->files : program->files, file) ? unit : NULL;
    }
    return found;
}

bool program_links_device_code(const Program *program)
{
    bool links = false;
    for (size_t i = 0; i < program->flags.count; i++)
        links |= strstr(program->flags.items[i], "-rdc") || strstr(program->flags.items[i], "-relocatable-device-code");
    for (size_t i = 0; i < program->units.count; i++)
        links |= strings_hold(program->units.items[i].flags, "-rdc=true");
    return links;
}

bool flag_takes_path(const char *flag)
{
    return strings_hold(STRINGS("-I", "-isystem", "-include"), flag);
}

bool strings_hold(Strings strings, const char *text)
{
    for (size_t i = 0; text && i < strings.count; i++)
        if (!strcmp(strings.items[i], text))
            return true;
    return false;
}

void strings_add_all(Arena *arena, Strings *strings, Strings more)
{
    for (size_t i = 0; i < more.count; i++)
        LIST_PUSH(arena, *strings, more.items[i]);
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
