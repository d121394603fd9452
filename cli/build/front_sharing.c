// Precompiles the library headers that several units include, on top of their prelude. They are most of a parse.
#include "cli/build/clang_job.h"
#include "cli/build/front_run.h"
#include "cli/build/library_scan.h"
#include "support/file.h"
#include "support/inputs.h"

#include <string.h>

// In the units of libraries_cost. Writing headers out takes about half as long again as parsing them, and reading them
// back a fifth as long.
enum { JOB_COST = 10, LEAST_GAIN = 20, MAX_SETS = 48 };

typedef struct {
    Sharer *sharer;
    Libraries libraries, chosen;
} Member;

// Units whose flags give the libraries one meaning.
typedef struct {
    Words command;
    Digest key;
    const Prelude *prelude;
    LIST(Member) members;
} Group;

typedef LIST(Group) Groups;

typedef struct {
    Shared *shared;
    const char *inputs_path;
} Job;

typedef LIST(Process) Processes;

static void join_group(FrontRun *run, Groups *groups, Sharer *sharer)
{
    const Libraries libraries = libraries_of(sharer->unit);
    if (!libraries)
        return;
    const Words command = clang_library_command(run->arena, run->options->toolchain, sharer->unit);
    const Digest key = front_run_key(run, command);
    size_t i = 0;
    while (i < groups->count &&
           (groups->items[i].prelude != sharer->prelude || memcmp(&groups->items[i].key, &key, sizeof key) != 0))
        i++;
    if (i == groups->count)
        LIST_PUSH(run->arena, *groups, (Group){command, key, sharer->prelude, {0}});
    LIST_PUSH(run->arena, groups->items[i].members, (Member){sharer, libraries, 0});
}

// What a member would save by changing to this set.
static int saving_of(const Member *member, Libraries set, int cost)
{
    const int more = (member->libraries & set) == set ? cost - libraries_cost(member->chosen) : 0;
    return more > 0 ? more * 4 / 5 : 0;
}

static int gain_of(const Group *group, Libraries set)
{
    const int cost = libraries_cost(set);
    int gain = -(cost * 3 / 2 + JOB_COST);
    for (size_t i = 0; i < group->members.count; i++)
        gain += saving_of(&group->members.items[i], set, cost);
    return gain;
}

// Of what one or two members include, or all that have these headers. 0 when none is worth it.
static Libraries best_set(const Group *group)
{
    Libraries sets[MAX_SETS], best = 0;
    size_t count = 0;
    for (size_t i = 0; i < group->members.count && count < MAX_SETS; i++) {
        const Member *member = &group->members.items[i];
        size_t place = 0;
        while (place < count && sets[place] != member->libraries)
            place++;
        if (place == count && member->libraries != member->chosen)
            sets[count++] = member->libraries;
    }
    int best_gain = LEAST_GAIN;
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k <= i; k++) {
            const int gain = gain_of(group, sets[i] & sets[k]);
            best = gain > best_gain ? sets[i] & sets[k] : best;
            best_gain = gain > best_gain ? gain : best_gain;
        }
    return best;
}

static void choose_sets(Group *group)
{
    for (Libraries set; (set = best_set(group));)
        for (size_t i = 0; i < group->members.count; i++)
            if (saving_of(&group->members.items[i], set, libraries_cost(set)))
                group->members.items[i].chosen = set;
}

static Shared *add_job(FrontRun *run, const Group *group, Libraries set, Processes *processes)
{
    Arena *arena = run->arena;
    Shared *shared = ARENA_NEW(arena, Shared);
    *shared = (Shared){libraries_names(arena, set), front_run_file(run, "pch"), {0}};
    const char *header = front_run_file(run, "h"), *text = "";
    for (size_t i = 0; i < shared->names.count; i++)
        text = arena_format(arena, "%s#include <%s>\n", text, shared->names.items[i]);
    Error error;
    if (!header || !file_write(header, text, strlen(text), &error))
        return shared;
    Job *job = ARENA_NEW(arena, Job);
    *job = (Job){shared, front_run_file(run, "inputs")};
    Words command = clang_with_shared(arena, group->command, shared->names);
    if (group->prelude) {
        LIST_PUSH(arena, command, "-include-pch");
        LIST_PUSH(arena, command, group->prelude->path);
    }
    LIST_PUSH(arena, command, header);
    LIST_PUSH(arena, *processes,
              front_run_process(run, clang_precompile_argv(arena, command, shared->path, job->inputs_path), job));
    return shared;
}

static void on_precompiled(Process *process, size_t index, void *context)
{
    (void)index;
    FrontRun *run = context;
    const Job *job = process->context;
    size_t size_bytes;
    const char *next = front_run_take(run->arena, job->inputs_path, &size_bytes);
    const char *end = next ? next + size_bytes : NULL;
    // The first input is the file of includes, which is gone after the run.
    InputFile first;
    if (process_succeeded(process) && next && inputs_next(&next, end, &first))
        job->shared->inputs = (Inputs){next, (size_t)(end - next)};
}

void sharing_prepare(FrontRun *run, Sharer *sharers, size_t count)
{
    Groups groups = {0};
    for (size_t i = 0; count > 1 && i < count; i++)
        join_group(run, &groups, &sharers[i]);
    Processes processes = {0};
    for (Group *group = groups.items; group && group < groups.items + groups.count; group++) {
        choose_sets(group);
        for (size_t i = 0; i < group->members.count; i++) {
            const Member *member = &group->members.items[i], *alike = group->members.items;
            while (alike->chosen != member->chosen)
                alike++;
            if (member->chosen)
                member->sharer->shared =
                    alike == member ? add_job(run, group, member->chosen, &processes) : alike->sharer->shared;
        }
    }
    processes_run(run->arena, processes.items, processes.count, run->options->jobs, on_precompiled, run);
    for (size_t i = 0; i < count; i++)
        if (sharers[i].shared && !sharers[i].shared->inputs.text)
            sharers[i].shared = NULL;
}
