#include "checks/check.h"
#include "engine/judge/unwritten.h"
#include "engine/judge/uses.h"
#include "engine/trace/order.h"

static void explain_write(Pass *pass, const Witness *witness, const Unwritten *found, int64_t byte)
{
    const Event *write = found->write;
    if (!write)
        return;
    const int64_t size = witness_int(pass, witness, found->origin->size);
    if (found->rests_on_filter)
        pass_note(pass, write->site.at, "this is its only write, and an element that fails the test does not get it");
    else if (write->kind == EVENT_TRANSFER && !write->iteration_count)
        pass_note(pass, write->site.at, "the %s covered %" PRId64 " of %" PRId64 " bytes",
                  write->other.object ? "copy" : "fill", witness_int(pass, witness, write->region.bytes), size);
    else if (write->on_device && write->launch->site.node)
        pass_note(pass, write->launch->site.at,
                  "'%s' writes part of it, but no thread of this launch writes byte %" PRId64,
                  write->launch->kernel->name, byte);
    else
        pass_note(pass, write->site.at, "part of it is written here, but not byte %" PRId64, byte);
}

static void report(Pass *pass, const Event *read, const Witness *witness, const Unwritten *found)
{
    const int64_t offset = witness_int(pass, witness, read->region.offset),
                  byte = witness_int(pass, witness, found->byte),
                  bytes = read->operand || found->is_member ? 1 : (int64_t)read->region.bytes->constant,
                  size = witness_int(pass, witness, found->origin->size);
    const char *element = read->operand      ? pass_format(pass, "byte %" PRId64 " of '%s' as %s", byte,
                                                           region_name(pass, &read->region), read->operand)
                          : found->is_member ? pass_format(pass, "the member at byte %" PRId64 " of %s", byte - offset,
                                                           describe_element(pass, &read->region, offset))
                                             : describe_element(pass, &read->region, offset);
    const char *who = read->operand ? read->api : describe_thread(pass, witness, read);
    const char *origin = found->origin->name ? found->origin->name : "the buffer";
    pass_report(pass, read, witness, read->site.at, subject_of(ABOUT_VALUE, found->origin), "%s %s %s, which %s", who,
                describe_verb(read), element,
                found->rests_on_filter ? "is written only for some data"
                : found->copy ? pass_format(pass, "was copied from bytes of '%s' that nothing has written", origin)
                              : "nothing has written");
    explain_object(pass, found->origin);
    explain_write(pass, witness, found, byte);
    if (found->copy)
        pass_note(pass, found->copy->site.at, "%s copies the unwritten bytes here", found->copy->api);
    explain_way(pass, read);
    if (!read->operand)
        pass_anchor(pass, "access", read->site.node->at);
    explain_anchors(pass, read);
    pass_note(pass, read->site.at, "%s holds whatever was there before the allocation", element);
    pass_fact_text(pass, "object", origin);
    pass_fact_text(pass, "space", space_name(found->origin->space));
    pass_fact_text(pass, "side", read->on_device ? "device" : "host");
    pass_fact(pass, "offsetBytes", byte);
    pass_fact(pass, "accessBytes", bytes);
    pass_fact(pass, "sizeBytes", size);
    pass_picture(pass, PICTURE_BUFFER, origin, size);
    pass_span(pass, who, byte, byte + bytes);
    pass_advise(pass,
                !found->write || found->rests_on_filter
                    ? "clear '%s' with cudaMemset, or copy its values in, before this"
                : found->write->kind == EVENT_TRANSFER ? "fill or copy all the bytes of '%s' that are used"
                : !found->is_member && found->write->region.offset->depends & (SYMBOL_THREAD | SYMBOL_BLOCK)
                    ? "make the launch cover all of '%s' that is used; round its grid up"
                    : "write all of '%s' that is used",
                origin);
}

// A write that is out of bounds or late has its own finding, which explains this one.
static bool is_explained(Pass *pass, const Event *read, const Unwritten *found)
{
    return pass_has_escape(pass, read) || pass_has_reported(pass, subject_of(ABOUT_ORDER, found->origin)) ||
           pass_has_reported(pass, subject_of(ABOUT_SIZE, found->origin)) ||
           pass_has_reported(pass, subject_of(ABOUT_VALUE, found->origin)) ||
           (found->write && pass_has_escape(pass, found->write));
}

static const Event *as_asked(Pass *pass, const Event *read)
{
    if (read->on_device)
        return read;
    Event *asked = arena_copy(pass_terms(pass)->arena, read, sizeof *read);
    asked->path = path_of_whole_loops(pass_terms(pass), read->path);
    return asked;
}

static bool ask(Pass *pass, const Event *read, Unwritten found)
{
    const Witness *witness =
        is_explained(pass, read, &found) ? NULL : pass_witness(pass, as_asked(pass, read), found.fault, found.kind);
    if (!witness)
        return false;
    // The write may be on another of the host's paths than the read.
    const Event *write = found.write;
    if (write && !witness_int(pass, witness,
                              term_without(pass_terms(pass), write->on_device ? write->launch->path : write->path,
                                           read->path, SYMBOL_INPUT)))
        found.write = NULL;
    report(pass, read, witness, &found);
    return true;
}

static void after_trace(Pass *pass)
{
    const Trace *trace = pass_trace(pass);
    Histories *histories = histories_of(pass_solver(pass), trace);
    bool is_captured = false;
    for (const Event *read = trace->events; read < trace->events + trace->count && !pass_solver(pass)->exhausted;
         read++) {
        if (read->order && (read->order->kind == ORDER_BEGIN_CAPTURE || read->order->kind == ORDER_END_CAPTURE))
            is_captured = read->order->kind == ORDER_BEGIN_CAPTURE;
        if ((read->kind != EVENT_ACCESS && read->kind != EVENT_READ_BACK && !read->operand) || !read->reads ||
            is_captured)
            continue;
        const UnwrittenList list = unwritten_at(histories, read);
        if (list.was_cut)
            pass_give_up(pass, read, "the budget for the writes before one read was spent");
        for (size_t i = 0; i < list.questions.count; i++)
            if (ask(pass, read, list.questions.items[i]))
                break;
    }
}

const Check check_global_uninit = {
    .rule = {.id = "global-uninit",
             .summary = "Device, pinned or managed memory is used before anything wrote it.",
             .help = "cudaMalloc does not clear memory. Fresh memory is often zero in a test, and holds an earlier "
                     "buffer's values in production. Clear what a kernel accumulates into, give cudaMemset its size in "
                     "bytes, and round the grid up so that the tail is written.",
             .cwe = 908},
    .after_trace = after_trace,
};
