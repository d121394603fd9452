// Enlarges a shared array whose accesses all expect it to be larger.
#include "checks/fixes/edit.h"

#include <string.h>

// The fewest bytes, from `least` on, that hold the access; more than `most` when none up to that do.
static int64_t reach_of(Pass *pass, const Event *event, int64_t least, int64_t most)
{
    Terms *terms = pass_terms(pass);
    Term *end = term_add(terms, event->region.offset, event->region.bytes);
    for (int64_t enough = most + 1; least < enough;) {
        const int64_t middle = least + (enough - least) / 2;
        if (pass_excludes(pass, event, term_lt(terms, term_constant(terms, middle), end)))
            enough = middle;
        else
            least = middle + 1;
    }
    return least;
}

typedef struct {
    const IrNode *node;
    bool reads;
    int64_t bytes;
} Reach;

typedef LIST(Reach) Reaches;

// One for each place that uses the array, over all launches. Those that stay short of the old end have one byte less.
static Reaches reaches_of(Pass *pass, const Object *array, int64_t most)
{
    const Trace *trace = pass_trace(pass);
    Reaches reaches = {0};
    for (const Event *event = trace->events; event < trace->events + trace->count; event++) {
        if (!event->region.object || !range_equal(event->region.object->made.at, array->made.at))
            continue;
        size_t i = 0;
        while (i < reaches.count && reaches.items[i].node != event->site.node)
            i++;
        if (i == reaches.count)
            LIST_PUSH(pass_terms(pass)->arena, reaches,
                      (Reach){event->site.node, event->reads, (int64_t)array->size->constant - 1});
        reaches.items[i].bytes = reach_of(pass, event, reaches.items[i].bytes, most);
    }
    return reaches;
}

static bool measures(const IrNode *node, Wide bytes)
{
    for (size_t i = 0; i < node->count; i++)
        if (measures(node->operands[i], bytes))
            return true;
    return node->op == IR_SIZEOF && node->number == bytes;
}

void fix_array_size(Pass *pass, const Event *access)
{
    const Object *array = access->region.object;
    const Launch *launch = access->launch;
    const char *declarator = pass_source(pass, array->made.at), *bracket = declarator ? strchr(declarator, '[') : NULL;
    if (!pass_is_new(pass) || !access->writes || access->region.offset->depends != SYMBOL_THREAD ||
        access->region.marks->window || !bracket || strchr(bracket + 1, '[') || array->element_bytes < 1 ||
        !launch->is_complete || is_template(launch->kernel) || is_template(access->site.call->function) ||
        measures(launch->kernel->body, array->size->constant) ||
        measures(access->site.call->function->body, array->size->constant))
        return;
    Wide room = pass_gpu(pass)->shared_bytes - launch->shared_bytes.bits->range.high;
    for (size_t i = 0; i < launch->shared.count; i++)
        if (launch->shared.items[i] != array && launch->shared.items[i]->size)
            room -= launch->shared.items[i]->size->range.high;
    const Reaches reaches = reaches_of(pass, array, (int64_t)wide_max(room, 0));
    int64_t needed = 0, read = 0;
    for (const Reach *reach = reaches.items; reach < reaches.items + reaches.count; reach++) {
        // A read that stops at the old end would pass over what the new elements hold.
        if (reach->reads && reach->bytes == array->size->constant)
            return;
        needed = reach->bytes > needed ? reach->bytes : needed;
        read = reach->reads && reach->bytes > read ? reach->bytes : read;
    }
    if (needed <= room && read == needed)
        edit_replace(pass, array->made.at, "%s[%" PRId64 "]", array->name,
                     (needed + array->element_bytes - 1) / array->element_bytes);
}
