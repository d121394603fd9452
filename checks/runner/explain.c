// The steps of a finding's story that do not depend on its rule.
#include "checks/runner/pass.h"

#include <string.h>

enum { PICTURED_BLOCKS = 6 };

void explain_object(Pass *pass, const Object *object)
{
    const char *name = object->name ? pass_format(pass, "'%s'", object->name) : "the buffer";
    const int64_t size_bytes = object->size ? witness_int(pass, pass->witness, object->size) : 0;
    const char *formula =
        object->size_node && object->size_node->op != IR_INT ? pass_spelling(pass, object->size_node, NULL) : NULL;
    const char *size = !object->size ? ""
                       : formula     ? pass_format(pass, ": %s = %" PRId64 " bytes", formula, size_bytes)
                                     : pass_format(pass, " with %" PRId64 " bytes", size_bytes);
    pass_note(pass, object->made.at,
              object->tensor && object->tensor->name ? "%s is passed in%s"
              : object->is_dynamic_shared            ? "%s gets its size from the launch%s"
              : object->is_variable                  ? "%s is declared here%s"
                                                     : "%s is allocated here%s",
              name, size);
    pass_anchor(pass, "object", object->made.at);
}

static const char *describe_shape(Pass *pass, const Value *axes, const char *noun)
{
    int64_t sizes[3];
    for (size_t axis = 0; axis < COUNT(sizes); axis++) {
        sizes[axis] = witness_int(pass, pass->witness, axes[axis].bits);
        // The witness has no value for what the fault does not rest on.
        if (sizes[axis] < 1 && axes[axis].bits->depends & (SYMBOL_UNKNOWN | SYMBOL_DATA))
            return pass_format(pass, "an unknown number of %ss", noun);
    }
    const char *text = pass_format(pass, "%" PRId64, sizes[0]);
    for (size_t axis = 1; axis < (sizes[2] != 1 ? 3U : sizes[1] != 1 ? 2U : 1U); axis++)
        text = pass_format(pass, "%s x %" PRId64, text, sizes[axis]);
    return pass_format(pass, "%s %s%s", text, noun, sizes[0] == 1 && sizes[1] == 1 && sizes[2] == 1 ? "" : "s");
}

static void explain_launch(Pass *pass, const Launch *launch)
{
    if (launch_is_modelled(launch)) {
        pass_note(pass, launch->site.at, "the library works through %" PRId64 " items here",
                  witness_int(pass, pass->witness, launch->arguments.items[0].value.bits));
        return;
    }
    const char *arguments = "";
    for (size_t i = 0; i < launch->arguments.count; i++) {
        const IrSlot *parameter = launch->arguments.items[i].parameter;
        Term *value = launch->arguments.items[i].value.bits;
        const bool is_number = parameter->type.kind == IR_SIGNED || parameter->type.kind == IR_UNSIGNED;
        if (is_number && parameter->name && !(value->depends & (SYMBOL_UNKNOWN | SYMBOL_DATA)))
            arguments = pass_format(pass, "%s%s %s = %" PRId64, arguments, *arguments ? "," : ";", parameter->name,
                                    witness_int(pass, pass->witness, value));
    }
    pass_note(pass, launch->site.node ? launch->site.at : launch->kernel->at,
              launch->site.node ? "'%s' is launched here with %s of %s%s"
                                : "no launch of '%s' is in view; take %s of %s%s",
              launch->kernel->name, describe_shape(pass, launch->grid, "block"),
              describe_shape(pass, launch->block, "thread"), arguments);
}

// A dispatch macro wraps its argument in lambdas that the user does not think of as calls.
static bool is_users_call(const Call *call)
{
    return call->caller && !call->function->is_system &&
           !(call->at.in_macro && strstr(call->function->name, "operator()"));
}

static void explain_calls(Pass *pass, const Call *call, const Event *event)
{
    if (!call)
        return;
    explain_calls(pass, call->caller, event);
    if (call->function->is_kernel && event->launch)
        explain_launch(pass, event->launch);
    else if (is_users_call(call))
        pass_note(pass, call->at, "'%s' is called here", call->function->name);
}

void explain_way(Pass *pass, const Event *event)
{
    if (!pass->finding)
        return;
    explain_calls(pass, event->site.call, event);
    if (event->kind == EVENT_LAUNCH)
        explain_launch(pass, event->launch);
}

static void explain_calls_apart(Pass *pass, const Call *call, const Call *other)
{
    for (const Call *shared = other; shared; shared = shared->caller)
        if (!call || call->key == shared->key)
            return;
    explain_calls_apart(pass, call->caller, other);
    if (is_users_call(call))
        pass_note(pass, call->at, "the other thread calls '%s' here", call->function->name);
}

void explain_other_way(Pass *pass, const Event *first, const Event *second)
{
    if (first->site.call)
        explain_calls_apart(pass, second->site.call, first->site.call);
}

void explain_anchors(Pass *pass, const Event *event)
{
    const IrNode *node = event->site.node, *subscript = region_subscript(&event->region);
    pass_anchor(pass, event->kind == EVENT_ACCESS ? "access" : "call", event->site.at);
    if (event->kind != EVENT_ACCESS || node->op == IR_CALL)
        pass_anchor(pass, "pointer", node_range(event->region.node));
    if (event->kind == EVENT_ACCESS && subscript)
        pass_anchor(pass, "index", subscript->operands[1]->at);
    pass_anchor(pass, "size", node_range(event->size_node));
}

// The bytes that the witness's block and those just before it touch, at the witness's iteration.
static void picture_blocks(Pass *pass, const Event *event, int64_t start)
{
    Terms *terms = pass_terms(pass);
    const Launch *launch = event->launch;
    size_t axis = 2;
    while (axis && !witness_int(pass, pass->witness, launch->block_index[axis]))
        axis--;
    const int64_t last = witness_int(pass, pass->witness, launch->block_index[axis]);
    for (int64_t block = last < PICTURED_BLOCKS ? 0 : last - PICTURED_BLOCKS + 1; block <= last; block++) {
        Sweep sweep = {0};
        for (size_t i = 0; i < pass->witness->values.count; i++)
            LIST_PUSH(terms->arena, sweep.fixed, pass->witness->values.items[i]);
        for (size_t i = 0; i < 3; i++) {
            sweep_fix(pass_terms(pass), &sweep, launch->block_index[i],
                      i == axis ? block : witness_int(pass, pass->witness, launch->block_index[i]));
            if (sweep_size(&sweep) * (launch->thread[i]->range.high + 1) <= pass->gpu->max_block_threads)
                sweep_add(&sweep, launch->thread[i]);
        }
        Interval touched = {INT64_MAX, INT64_MIN};
        while (sweep_next(pass_terms(pass), &sweep))
            if (term_evaluate(terms, event->path).high && interval_is_point(term_evaluate(terms, event->region.offset)))
                touched = interval_hull(touched, term_evaluate(terms, event->region.offset));
        if (touched.low <= touched.high)
            pass_span(pass,
                      pass_format(pass, "block %s",
                                  describe_index(pass, &(Witness){.values = sweep.fixed}, launch->block_index)),
                      (int64_t)touched.low - start, (int64_t)(touched.high + event->region.bytes->constant) - start);
    }
}

Extremes reached_bytes(Pass *pass, const Event *access, bool in_window)
{
    Terms *terms = pass_terms(pass);
    const Region *region = &access->region;
    const Window window = in_window ? region_window(region) : (Window){0};
    const Wide own = (Wide)witness_int(pass, pass->witness, region->offset) -
                     (window.size ? witness_int(pass, pass->witness, window.start) : 0);
    Extremes reached = extremes_of(terms, pass->witness, offsets_at_place(terms, access, in_window));
    const Interval starts = interval_hull(reached.values, (Interval){own, own}), fitting = {INT64_MIN, INT64_MAX};
    reached.is_exact &= term_is_constant(region->bytes) && interval_within(starts, reached.values);
    reached.values = (Interval){interval_clamp(starts.low, fitting),
                                interval_clamp(starts.high + witness_int(pass, pass->witness, region->bytes), fitting)};
    return reached;
}

// What the other threads add to the witness's bytes, as the end of a sentence.
static const char *describe_excess(Pass *pass, Extremes reached, Interval own, int64_t size)
{
    const bool is_before = own.low < 0;
    if (is_before ? reached.values.low == own.low : reached.values.high <= wide_max(own.high, size))
        return "";
    return pass_format(pass, "; the whole launch goes %s%" PRIu64 " bytes %s", reached.is_exact ? "" : "at least ",
                       (uint64_t)(is_before ? -reached.values.low : reached.values.high - size),
                       is_before ? "before the start" : "past the end");
}

// As the user wrote it: "h->bins", "tile[y]", or the pointer to a piece of a pool.
static const char *part_name(Pass *pass, const Region *region)
{
    const IrNode *window = region->marks->window, *subscript = region_subscript(region);
    if (subscript && subscript->text)
        return subscript->text;
    return window->op == IR_WINDOW && window->text ? window->text : region_name(pass, region);
}

void report_escape(Pass *pass, const Event *event, const Witness *witness)
{
    const Region *region = &event->region;
    const Object *object = region->object;
    const int64_t offset = witness_int(pass, witness, region->offset),
                  bytes = witness_int(pass, witness, region->bytes);
    const int64_t object_bytes = object->size ? witness_int(pass, witness, object->size) : 0,
                  element = region_element_bytes(region);
    const Window window = region_window(region);
    const int64_t start = window.size ? witness_int(pass, witness, window.start) : 0,
                  size = window.size ? witness_int(pass, witness, window.size) : object_bytes;
    const char *name = window.size ? part_name(pass, region) : region_name(pass, region);
    const char *who = describe_thread(pass, witness, event);
    const Subject subject = escape_subject(pass, event, witness);
    // Of an access that spans several elements, the first that is outside is the one to name.
    const int64_t outside = offset >= start && offset - start < size ? size : offset - start;
    if (event->operand)
        pass_report(pass, event, witness, event->site.at, subject,
                    "%s %s %" PRId64 " bytes of %s%s, but '%s' has %" PRId64, event->api, describe_verb(event), bytes,
                    event->operand, offset ? pass_format(pass, " from byte %" PRId64 " on", offset) : "", name, size);
    else if (event->kind == EVENT_TRANSFER)
        pass_report(pass, event, witness, event->site.at, subject,
                    "%s %s %" PRId64 " bytes %s '%s'%s, which has %" PRId64, event->api, describe_verb(event), bytes,
                    event->writes ? "to" : "from", name, offset ? pass_format(pass, " at byte %" PRId64, offset) : "",
                    size);
    else if (size % element == 0 && size)
        pass_report(pass, event, witness, event->site.at, subject,
                    "%s %s %s[%" PRId64 "]; %s has %" PRId64 " element%s", who, describe_verb(event), name,
                    (int64_t)wide_floor_div(outside, element), name, size / element, size == element ? "" : "s");
    else
        pass_report(pass, event, witness, event->site.at, subject, "%s %s %s[%" PRId64 "]; %s has %" PRId64 " bytes",
                    who, describe_verb(event), name, (int64_t)wide_floor_div(outside, element), name, size);
    if (!pass->finding)
        return;
    explain_object(pass, object);
    if (window.size && region->marks->window->op == IR_CALL)
        pass_note(pass, region->marks->window->at, "a piece of %" PRId64 " bytes is cut from it here", size);
    explain_way(pass, event);
    explain_anchors(pass, event);
    const bool has_threads = event->kind == EVENT_ACCESS && !launch_is_modelled(event->launch);
    const Interval own = {(Wide)offset - start, (Wide)offset - start + bytes};
    const Extremes reached = has_threads ? reached_bytes(pass, event, true) : (Extremes){.values = own};
    pass_note(pass, event->site.at, "%s %s bytes %" PRId64 " to %" PRId64 " of %" PRId64 "%s", who,
              describe_verb(event), offset - start, (int64_t)(own.high - 1), size,
              describe_excess(pass, reached, own, size));
    pass_fact_text(pass, "object", name);
    pass_fact_text(pass, "space", space_name(object->space));
    pass_fact_text(pass, "direction", event->writes ? "write" : "read");
    pass_fact(pass, "offsetBytes", offset - start);
    pass_fact(pass, "accessBytes", bytes);
    pass_fact(pass, "sizeBytes", size);
    pass_picture(pass, PICTURE_BUFFER, name, size);
    if (!has_threads) {
        pass_span(pass, event->kind == EVENT_ACCESS ? "the access" : event->api, offset,
                  (int64_t)wide_min((Wide)offset + bytes, INT64_MAX));
        return;
    }
    picture_blocks(pass, event, start);
    pass_span(pass, reached.is_exact ? "the whole launch" : "the launch, at least", (int64_t)reached.values.low,
              (int64_t)reached.values.high);
}
