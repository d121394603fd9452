#include "checks/check.h"
#include "checks/fixes/fixes.h"

// On sm_1x, kernel arguments are passed in shared memory, after this many bytes of launch dimensions.
enum { TESLA_RESERVED_BYTES = 16, FIRST_WITHOUT_SHARED_ARGUMENTS = 20 };

// Only variables that the thread uses count: the compiler drops the others.
static int64_t static_bytes(const Gpu *gpu, const Launch *launch)
{
    int64_t bytes = 0;
    for (size_t i = 0; i < launch->shared.count; i++)
        if (launch->shared.items[i]->size)
            bytes += (int64_t)launch->shared.items[i]->size->range.low;
    for (size_t i = 0; gpu->capability < FIRST_WITHOUT_SHARED_ARGUMENTS && i < launch->arguments.count; i++)
        bytes += launch->arguments.items[i].parameter->size_bytes;
    return bytes + (gpu->capability < FIRST_WITHOUT_SHARED_ARGUMENTS ? TESLA_RESERVED_BYTES : 0);
}

static void on_launch(Pass *pass, const Event *event)
{
    Terms *terms = pass_terms(pass);
    const Gpu *gpu = pass_gpu(pass);
    const Launch *launch = event->launch;
    const int64_t fixed = static_bytes(gpu, launch);
    Term *dynamic = launch->shared_bytes.bits, *granted = launch->granted_bytes;
    if (term_is_false(dynamic) || !launch->site.node)
        return;
    Term *most = term_constant(terms, gpu->opt_in_shared_bytes - fixed);
    // A request that the device refuses leaves the default in force.
    Term *is_granted = term_and(terms, term_le(terms, terms->zero, granted), term_le(terms, granted, most));
    Term *allowed = term_choice(terms, is_granted, granted, term_constant(terms, gpu->shared_bytes - fixed));
    const Witness *witness = pass_witness(
        pass, event, term_or(terms, term_lt(terms, most, dynamic), term_lt(terms, allowed, dynamic)), FAULT_LIMIT);
    if (!witness)
        return;
    const int64_t asked = witness_int(pass, witness, dynamic),
                  total = asked < INT64_MAX - fixed ? asked + fixed : INT64_MAX;
    const bool can_fit = total <= gpu->opt_in_shared_bytes,
               has_grant = can_fit && witness_int(pass, witness, is_granted);
    const int64_t limit = has_grant ? witness_int(pass, witness, granted) + fixed
                          : can_fit ? gpu->shared_bytes
                                    : gpu->opt_in_shared_bytes;
    const char *why =
        has_grant ? pass_format(pass, "it has opted in to only %" PRId64 " dynamic bytes", limit - fixed)
                  : pass_format(pass, "%s allows %" PRId64 "%s", gpu->name, limit, can_fit ? " without an opt-in" : "");
    pass_report(pass, event, witness, event->site.at, subject_at(ABOUT_SPACE, event->site.at, 0),
                "'%s' cannot start: it needs %" PRId64 " bytes of shared memory%s; %s", launch->kernel->name, total,
                fixed ? pass_format(pass, " (%" PRId64 " dynamic and %" PRId64 " static)", asked, fixed) : "", why);
    if (witness_int(pass, witness, granted) >= 0)
        pass_note(pass, launch->granted.at, "%" PRId64 " dynamic bytes are requested here",
                  witness_int(pass, witness, granted));
    explain_way(pass, event);
    pass_anchor(pass, "size", node_range(launch->shared_node));
    pass_anchor(pass, "limit", node_range(launch->granted.node));
    pass_fact(pass, "dynamicBytes", asked);
    pass_fact(pass, "staticBytes", fixed);
    pass_fact(pass, "limitBytes", limit);
    pass_picture(pass, PICTURE_BUDGET, "shared memory", limit);
    if (fixed)
        pass_span(pass, "static", 0, fixed);
    pass_span(pass, "dynamic", fixed, total);
    if (!can_fit || gpu->capability < FIRST_WITHOUT_SHARED_ARGUMENTS)
        pass_bind_to_architecture(pass);
    if (can_fit) {
        pass_advise(
            pass,
            "before the launch, call cudaFuncSetAttribute(%s, cudaFuncAttributeMaxDynamicSharedMemorySize, %" PRId64
            ")",
            launch->kernel->display, asked);
        fix_with_opt_in(pass, event);
    } else {
        pass_advise(pass, "ask for what one block needs, not the whole problem; work in smaller tiles, or keep the "
                          "data in global memory");
    }
}

const Check check_dynamic_shared_limit = {
    .rule = {.id = "dynamic-shared-limit",
             .summary = "A launch asks for more shared memory than the device allows this kernel.",
             .help = "Static and dynamic shared memory together may be 48 KiB per block. More needs "
                     "cudaFuncSetAttribute for that very "
                     "kernel, template arguments included, and is limited by the architecture. A launch over the limit "
                     "does not run.",
             .cwe = 789},
    .on_launch = on_launch,
};
