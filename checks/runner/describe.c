// Says things in the program's own names and numbers.
#include "checks/runner/pass.h"

#include <string.h>

enum { MAX_SPELLING = 60 };

Range node_range(const IrNode *node)
{
    return node ? node->at : (Range){0};
}

const char *pass_source(Pass *pass, Range at)
{
    return at.file && !at.in_macro ? sources_text(&pass->sources, at) : NULL;
}

const char *pass_spelling(Pass *pass, const IrNode *node, const char *otherwise)
{
    const char *text = pass_source(pass, node_range(node));
    return text && *text && strlen(text) <= MAX_SPELLING && !strpbrk(text, "\r\n") ? text : otherwise;
}

const char *space_name(Space space)
{
    static const char *const names[] = {
        [SPACE_HOST] = "host",     [SPACE_PINNED] = "pinned",     [SPACE_MANAGED] = "managed",
        [SPACE_GLOBAL] = "global", [SPACE_SHARED] = "shared",     [SPACE_LOCAL] = "local",
        [SPACE_HEAP] = "heap",     [SPACE_CONSTANT] = "constant", [SPACE_UNKNOWN] = "unknown",
    };
    return names[space];
}

const IrNode *region_subscript(const Region *region)
{
    const IrNode *node = region->node;
    while (node && node->op != IR_INDEX)
        node = node->count == 1 && node->op != IR_LOAD && node->op != IR_CALL ? node->operands[0] : NULL;
    return node;
}

// An allocation goes by the name that the code at hand gives its pointer.
const char *region_name(Pass *pass, const Region *region)
{
    const Object *object = region->object;
    if (object && object->is_variable && object->name)
        return object->name;
    const IrNode *subscript = region_subscript(region);
    while (subscript && subscript->operands[0]->op == IR_INDEX)
        subscript = subscript->operands[0];
    if (subscript && subscript->text)
        return subscript->text;
    // An accessor's subscripts are calls.
    const char *spelled = pass_spelling(pass, region->node, "the buffer");
    if (region->marks->tensor && region->node && region->node->op == IR_CALL && strchr(spelled, '['))
        return pass_format(pass, "%.*s", (int)strcspn(spelled, "["), spelled);
    return object && object->name ? object->name : spelled;
}

const char *describe_index(Pass *pass, const Witness *witness, Term *const *axes)
{
    const int64_t x = witness_int(pass, witness, axes[0]), y = witness_int(pass, witness, axes[1]),
                  z = witness_int(pass, witness, axes[2]);
    if (!term_is_constant(axes[2]))
        return pass_format(pass, "(%" PRId64 ",%" PRId64 ",%" PRId64 ")", x, y, z);
    return term_is_constant(axes[1]) ? pass_format(pass, "%" PRId64, x)
                                     : pass_format(pass, "(%" PRId64 ",%" PRId64 ")", x, y);
}

bool launch_is_modelled(const Launch *launch)
{
    return !strncmp(launch->kernel->name, "cuvet::", strlen("cuvet::"));
}

const char *describe_thread(Pass *pass, const Witness *witness, const Event *event)
{
    if (!event->on_device)
        return "the host";
    const Launch *launch = event->launch;
    if (launch_is_modelled(launch))
        return pass_format(pass, "the library's thread for item %" PRId64,
                           witness_int(pass, witness, launch->block_index[0]) *
                                   witness_int(pass, witness, launch->block[0].bits) +
                               witness_int(pass, witness, launch->thread[0]));
    return pass_format(pass, "block %s, thread %s", describe_index(pass, witness, launch->block_index),
                       describe_index(pass, witness, launch->thread));
}

const char *describe_element(Pass *pass, const Region *region, int64_t offset_bytes)
{
    const int64_t element_bytes = region_element_bytes(region);
    if (region->object && region->object->is_variable && !region->object->element_bytes && !region->marks->window &&
        !region->object->is_dynamic_shared)
        return region_name(pass, region);
    return pass_format(pass, "%s[%" PRId64 "]", region_name(pass, region),
                       (int64_t)wide_floor_div(offset_bytes, element_bytes));
}

int64_t region_element_bytes(const Region *region)
{
    const Object *object = region->object;
    const IrNode *subscript = region_subscript(region);
    if (object && object->element_bytes > 1 && !region->marks->window && !object->is_dynamic_shared)
        return object->element_bytes;
    if (subscript && subscript->number)
        return (int64_t)wide_abs(subscript->number);
    return term_is_constant(region->bytes) && region->bytes->constant > 0 ? (int64_t)region->bytes->constant : 1;
}

const char *describe_verb(const Event *event)
{
    return event->kind == EVENT_RELEASE    ? "frees"
           : event->writes && event->reads ? "updates"
           : event->writes                 ? "writes"
                                           : "reads";
}
