// Gets each unit's IR: from the cache, from a unit that differs only in its architecture, or from Clang.
#include "cli/build/clang_job.h"
#include "cli/build/front_run.h"
#include "cli/build/torch.h"
#include "ir/gpu.h"
#include "report/log.h"
#include "support/inputs.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct Task {
    Unit *unit;
    const struct Task *first; // the same file and flags, for the architecture that is parsed first; or NULL
    Prelude *prelude;         // NULL for a host file that is no PyTorch extension
    const Shared *shared;     // may be NULL
    bool must_repeat;         // without what was shared
    Words command;
    Inputs inputs; // only until the task ends
    const char *ir_path, *inputs_path;
    int64_t source_bytes;
    bool serves_any_architecture; // it was parsed without error, and no file of the user's asks which it is
} Task;

typedef LIST(Task *) Tasks;

// A cache entry is this, then the three parts; the last two end with a zero byte.
typedef struct {
    uint64_t inputs_bytes, output_bytes, ir_bytes;
} EntryHeader;

static void finish(FrontRun *run, const Task *task)
{
    if (run->options->on_progress)
        run->options->on_progress(run->options->context, task->unit, ++run->done, run->total);
}

static void fail(FrontRun *run, const Task *task, const char *problem)
{
    task->unit->problem = problem;
    finish(run, task);
}

static void add_user_files(Inputs inputs, Unit *unit)
{
    const char *next = inputs.text;
    for (InputFile input; inputs_next(&next, inputs.text + inputs.size_bytes, &input);) {
        unit->is_two_sided |= input.kind == INPUT_TWO_SIDED;
        unit->asks_for_architecture |= input.kind == INPUT_TWO_SIDED || input.kind == INPUT_ARCHITECTURAL;
        if (input.kind != INPUT_SYSTEM && input.kind != INPUT_ABSENT)
            digest_add(&unit->digest, &input.stamp, sizeof input.stamp);
    }
}

// Moves the IR out of memory that is about to be released.
static void succeed(FrontRun *run, Task *task)
{
    Unit *unit = task->unit;
    unit->digest = (Digest){0};
    digest_add(&unit->digest, unit->ir, unit->ir_bytes);
    add_user_files(task->inputs, unit);
    unit->ir = spool_keep(run->options->spool, unit->ir, unit->ir_bytes);
    task->inputs = (Inputs){0};
    task->serves_any_architecture = !unit->asks_for_architecture && !unit->problem;
    finish(run, task);
}

static Digest entry_key(const FrontRun *run, const Task *task)
{
    Digest key = front_run_key(run, task->command);
    if (task->prelude)
        digest_add(&key, task->prelude->inputs.text, task->prelude->inputs.size_bytes);
    return key;
}

// A flag that is passed to Clang's inside may name files that the list of inputs knows nothing of.
static bool may_be_cached(const Task *task)
{
    for (size_t i = 0; i < task->unit->flags.count; i++)
        if (strcmp(task->unit->flags.items[i], "-Xclang") == 0)
            return false;
    return !task->prelude || task->prelude->inputs.text;
}

static bool load(FrontRun *run, Arena *scratch, Task *task)
{
    size_t size_bytes;
    const char *entry =
        may_be_cached(task) ? cache_get(run->options->cache, scratch, entry_key(run, task), &size_bytes) : NULL;
    if (!entry)
        return false;
    EntryHeader header;
    memcpy(&header, entry, sizeof header);
    task->inputs = (Inputs){entry + sizeof header, header.inputs_bytes};
    if (!freshness_holds(&run->freshness, task->inputs))
        return false;
    Unit *unit = task->unit;
    const char *output = task->inputs.text + header.inputs_bytes;
    unit->problem = clang_first_error(run->arena, output);
    unit->output = unit->problem ? arena_string(run->arena, output) : NULL;
    unit->ir = output + header.output_bytes + 1;
    unit->ir_bytes = header.ir_bytes;
    succeed(run, task);
    return true;
}

static void save(const FrontRun *run, const Task *task)
{
    const Unit *unit = task->unit;
    if (!run->options->cache->folder || !may_be_cached(task))
        return;
    const char *output = unit->output ? unit->output : "";
    const EntryHeader header = {task->inputs.size_bytes, strlen(output), unit->ir_bytes};
    const size_t size_bytes = sizeof header + header.inputs_bytes + header.output_bytes + 1 + header.ir_bytes;
    Arena scratch = {0};
    char *entry = arena_alloc(&scratch, size_bytes);
    char *next = mempcpy(mempcpy(entry, &header, sizeof header), task->inputs.text, header.inputs_bytes);
    memcpy(stpcpy(next, output) + 1, unit->ir, header.ir_bytes);
    cache_put(run->options->cache, entry_key(run, task), entry, size_bytes);
    arena_release(&scratch);
}

static Inputs joined_inputs(Arena *arena, Inputs first, Inputs second)
{
    char *text = arena_alloc(arena, first.size_bytes + second.size_bytes);
    memcpy(mempcpy(text, first.text, first.size_bytes), second.text, second.size_bytes);
    return (Inputs){text, first.size_bytes + second.size_bytes};
}

static void on_lowered(Process *process, size_t index, void *context)
{
    (void)index;
    FrontRun *run = context;
    Task *task = process->context;
    Unit *unit = task->unit;
    unit->problem = front_run_problem(run, process);
    unit->output = unit->problem ? process->errors : NULL;
    Arena scratch = {0};
    unit->ir = front_run_take(&scratch, task->ir_path, &unit->ir_bytes);
    task->inputs.text = front_run_take(&scratch, task->inputs_path, &task->inputs.size_bytes);
    if (task->shared && unit->problem && process->end != PROCESS_TIMED_OUT) {
        task->must_repeat = true;
    } else if (!unit->ir || !task->inputs.text || process->end != PROCESS_EXITED || process->status > 1) {
        unit->ir = NULL;
        fail(run, task, unit->problem ? unit->problem : "Clang did not run cuvet's plugin");
    } else {
        if (task->shared)
            task->inputs = joined_inputs(&scratch, task->inputs, task->shared->inputs);
        save(run, task);
        succeed(run, task);
    }
    arena_release(&scratch);
}

static const char *find_obstacle(Arena *arena, Task *task)
{
    const Unit *unit = task->unit;
    struct stat status;
    if (unit->problem)
        return unit->problem;
    if (stat(unit->file, &status) != 0 || access(unit->file, R_OK) != 0)
        return strerror(errno);
    if (!S_ISREG(status.st_mode))
        return "it is not a file";
    task->source_bytes = status.st_size;
    const char *const names[] = {unit->architecture, unit->pass.compute};
    for (size_t i = 0; i < COUNT(names); i++)
        if (names[i] && !gpu_find(names[i]))
            return arena_format(arena, "the architecture '%s' is not known; choose another with --arch", names[i]);
    return NULL;
}

// Settles the task if that takes no Clang job.
static bool settle(FrontRun *run, Task *task)
{
    const char *obstacle = find_obstacle(run->arena, task);
    if (obstacle) {
        fail(run, task, obstacle);
        return true;
    }
    if (task->first && task->first->serves_any_architecture) {
        const Unit own = *task->unit;
        *task->unit = *task->first->unit;
        task->unit->architecture = own.architecture;
        task->unit->pass = own.pass;
        task->unit->target = own.target;
        finish(run, task);
        return true;
    }
    task->command = clang_unit_command(run->arena, run->options->toolchain, task->unit);
    task->prelude = prelude_of(run, task->unit, torch_leading_header(task->unit));
    Arena scratch = {0};
    const bool is_cached = load(run, &scratch, task);
    arena_release(&scratch);
    return is_cached;
}

static int largest_first(const void *left_item, const void *right_item)
{
    const Task *left = *(Task *const *)left_item, *right = *(Task *const *)right_item;
    return (left->source_bytes < right->source_bytes) - (left->source_bytes > right->source_bytes);
}

// PyTorch's prelude has the libraries already.
static void share_libraries(FrontRun *run, Tasks tasks)
{
    Tasks able = {0};
    LIST(Sharer) sharers = {0};
    for (size_t i = 0; i < tasks.count; i++) {
        Task *task = tasks.items[i];
        if (!may_be_cached(task) || strcmp(task->unit->language, "c") == 0 ||
            (task->prelude && (task->prelude->problem || task->prelude->has_torch)))
            continue;
        LIST_PUSH(run->arena, able, task);
        LIST_PUSH(run->arena, sharers, (Sharer){task->unit, task->prelude, NULL});
    }
    sharing_prepare(run, sharers.items, sharers.count);
    for (size_t i = 0; i < able.count; i++)
        able.items[i]->shared = sharers.items[i].shared;
}

static const char *const *argv_of(FrontRun *run, const Task *task)
{
    const Shared *shared = task->shared;
    const char *prelude = task->prelude ? task->prelude->path : NULL;
    return clang_lower_argv(run->arena,
                            shared ? clang_with_shared(run->arena, task->command, shared->names) : task->command,
                            shared ? shared->path : prelude, task->ir_path, task->inputs_path);
}

static void parse(FrontRun *run, Tasks tasks)
{
    LIST(Process) processes = {0};
    for (size_t i = 0; i < tasks.count; i++) {
        Task *task = tasks.items[i];
        task->ir_path = front_run_file(run, "ir");
        task->inputs_path = front_run_file(run, "inputs");
        if (!task->ir_path)
            fail(run, task, arena_string(run->arena, run->folder_error.message));
        else if (task->prelude && task->prelude->problem)
            fail(run, task, task->prelude->problem);
        else
            LIST_PUSH(run->arena, processes, front_run_process(run, argv_of(run, task), task));
    }
    processes_run(run->arena, processes.items, processes.count, run->options->jobs, on_lowered, run);
}

static void run_tasks(FrontRun *run, Tasks tasks)
{
    Tasks left = {0};
    for (size_t i = 0; i < tasks.count; i++) {
        if (settle(run, tasks.items[i]))
            continue;
        LIST_PUSH(run->arena, left, tasks.items[i]);
        if (tasks.items[i]->prelude)
            tasks.items[i]->prelude->is_wanted = true;
    }
    if (!left.count)
        return;
    preludes_prepare(run);
    // An error in PyTorch's headers costs a file that parses them itself only the function that holds it.
    for (size_t i = 0; i < left.count; i++) {
        Task *task = left.items[i];
        if (!task->prelude || !task->prelude->problem)
            continue;
        task->prelude = prelude_of(run, task->unit, NULL);
        if (task->prelude)
            task->prelude->is_wanted = true;
    }
    preludes_prepare(run);
    qsort((void *)left.items, left.count, sizeof(Task *), largest_first);
    share_libraries(run, left);
    parse(run, left);
    Tasks repeated = {0};
    for (size_t i = 0; i < left.count; i++) {
        left.items[i]->shared = NULL;
        if (left.items[i]->must_repeat)
            LIST_PUSH(run->arena, repeated, left.items[i]);
    }
    parse(run, repeated);
}

bool units_differ_only_in_architecture(const Unit *left, const Unit *right)
{
    bool is_same = left->architecture && right->architecture && strcmp(left->file, right->file) == 0 &&
                   text_order(left->pass.list, right->pass.list) == 0 && left->flags.count == right->flags.count;
    for (size_t i = 0; is_same && i < left->flags.count; i++)
        is_same = strcmp(left->flags.items[i], right->flags.items[i]) == 0;
    return is_same;
}

void front_run_units(FrontRun *run, Unit *units, size_t count)
{
    Task *tasks = ARENA_ARRAY(run->arena, Task, count);
    Tasks firsts = {0}, others = {0};
    for (size_t i = 0; i < count; i++) {
        Task *task = &tasks[i];
        task->unit = &units[i];
        for (size_t k = i; k > 0 && strcmp(units[k - 1].file, task->unit->file) == 0; k--)
            if (units_differ_only_in_architecture(&units[k - 1], task->unit))
                task->first = &tasks[k - 1];
        Tasks *round = task->first ? &others : &firsts;
        LIST_PUSH(run->arena, *round, task);
    }
    run->total += count;
    run_tasks(run, firsts);
    run_tasks(run, others);
}
