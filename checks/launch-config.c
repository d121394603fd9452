#include "checks/check.h"
#include "engine/trace/refusal.h"

static void explain_limit(Pass *pass, const Event *event, const char *dimension, int64_t value, int64_t limit)
{
    explain_way(pass, event);
    pass_anchor(pass, "grid", node_range(event->launch->grid_node));
    pass_anchor(pass, "block", node_range(event->launch->block_node));
    pass_fact_text(pass, "dimension", dimension);
    pass_fact(pass, "value", value);
    pass_fact(pass, "limit", limit);
}

static bool check_shape(Pass *pass, const Event *event, FaultKind kind)
{
    Terms *terms = pass_terms(pass);
    const Gpu *gpu = pass_gpu(pass);
    const Launch *launch = event->launch;
    Term *threads = launch_block_threads(pass, launch);
    const int64_t bound = launch->kernel->max_block_threads;
    // blockDim.x and .y need no row: the limit on threads per block implies theirs.
    const struct {
        const char *name;
        Term *value;
        int64_t most;
        const char *limiter;
    } sizes[] = {
        {"threads per block", threads, gpu->max_block_threads, gpu->name},
        {"threads per block", threads, bound > 0 ? bound : gpu->max_block_threads, "its __launch_bounds__"},
        {"blockDim.z", launch->block[2].bits, gpu->max_block[2], gpu->name},
        {"gridDim.x", launch->grid[0].bits, gpu->max_grid[0], gpu->name},
        {"gridDim.y", launch->grid[1].bits, gpu->max_grid[1], gpu->name},
        {"gridDim.z", launch->grid[2].bits, gpu->max_grid[2], gpu->name},
    };
    for (size_t i = 0; i < COUNT(sizes) && launch->site.node && !pass_is_faulty(pass, event); i++) {
        const Interval legal = {1, kind == FAULT_NO_WORK ? WIDE_INFINITY : sizes[i].most};
        const Witness *witness =
            pass_witness(pass, event, term_not(terms, term_within(terms, sizes[i].value, legal)), kind);
        if (!witness)
            continue;
        const int64_t value = witness_int(pass, witness, sizes[i].value);
        // One check of its tensors mends all launches of a function that take the same size from them, or find none.
        const Subject mistake =
            pass_has_tensors(pass) && !term_is_constant(sizes[i].value)
                ? subject_at(ABOUT_EXTENT, pass_trace(pass)->entry->at, value ? sizes[i].value->id : 0)
                : subject_at(ABOUT_EXTENT, event->site.at, 0);
        pass_report(pass, event, witness, event->site.at, mistake,
                    "'%s' cannot start: %s is %" PRId64 "; %s allows 1 to %" PRId64, launch->kernel->name,
                    sizes[i].name, value, sizes[i].limiter, sizes[i].most);
        pass_also_about(pass, subject_at(ABOUT_EXTENT, event->site.at, 0));
        explain_limit(pass, event, sizes[i].name, value, sizes[i].most);
        if (value && gpu->capability < 30)
            pass_bind_to_architecture(pass);
        pass_advise(pass, !value ? "round the division up, or skip the launch when there is no work"
                          : sizes[i].value == threads
                              ? "use smaller blocks, and more of them"
                              : "put the large extent in gridDim.x, or loop over it in the kernel");
        return true;
    }
    return false;
}

static bool check_clusters(Pass *pass, const Event *event)
{
    Terms *terms = pass_terms(pass);
    const Launch *launch = event->launch;
    for (size_t axis = 0; axis < 3 && launch->placing.cluster[axis]; axis++) {
        Term *blocks = launch->grid[axis].bits, *cluster = launch->placing.cluster[axis];
        const Witness *witness =
            pass_witness(pass, event, term_truth(terms, term_mod(terms, blocks, cluster)), FAULT_IN_CODE);
        if (!witness)
            continue;
        const int64_t value = witness_int(pass, witness, blocks), size = witness_int(pass, witness, cluster);
        const char *name = pass_format(pass, "gridDim.%c", "xyz"[axis]);
        pass_report(pass, event, witness, event->site.at, subject_at(ABOUT_EXTENT, event->site.at, 0),
                    "'%s' cannot start: %s is %" PRId64 ", which clusters of %" PRId64 " blocks do not divide",
                    launch->kernel->name, name, value, size);
        explain_limit(pass, event, name, value, size);
        pass_fact_text(pass, "cause", "cluster");
        pass_advise(pass, "round the grid up to a multiple of the cluster's size");
        return true;
    }
    return false;
}

// Registers only lower the limit. A grid that does not go by the device is held to the largest one.
static bool check_residence(Pass *pass, const Event *event)
{
    enum { MOST_PROCESSORS = 192, MOST_THREADS = 2048, MOST_BLOCKS = 32, MOST_SHARED_BYTES = 228 << 10 };
    Terms *terms = pass_terms(pass);
    const Launch *launch = event->launch;
    const Placing *placing = &launch->placing;
    if (!placing->is_cooperative)
        return false;
    Term *blocks = term_mul(terms, term_mul(terms, launch->grid[0].bits, launch->grid[1].bits), launch->grid[2].bits);
    const bool goes_by_device = placing->processors && (term_mentions(terms, blocks, placing->processors) ||
                                                        term_mentions(terms, event->path, placing->processors));
    Term *threads = term_constant(terms, goes_by_device ? pass_gpu(pass)->processor_threads : MOST_THREADS);
    Term *shared_bytes = launch->shared_bytes.bits;
    for (size_t i = 0; i < launch->shared.count; i++)
        if (launch->shared.items[i]->size)
            shared_bytes = term_add(terms, shared_bytes, launch->shared.items[i]->size);
    Term *each = term_min(terms, term_div(terms, threads, launch_block_threads(pass, launch)),
                          term_constant(terms, MOST_BLOCKS));
    if (placing->blocks_per_processor)
        each = placing->blocks_per_processor;
    else if (shared_bytes->range.low > 0)
        each = term_min(terms, each, term_constant(terms, wide_max(MOST_SHARED_BYTES / shared_bytes->range.low, 1)));
    Term *most = term_mul(terms, each, goes_by_device ? placing->processors : term_constant(terms, MOST_PROCESSORS));
    const Witness *witness = pass_witness(pass, event, term_lt(terms, most, blocks), FAULT_IN_CODE);
    if (!witness || refusal_has_fallback(terms, pass_trace(pass), event, &(Refusal){.is_noticed = placing->is_noticed}))
        return false;
    const int64_t value = witness_int(pass, witness, blocks), limit = witness_int(pass, witness, most);
    pass_report(pass, event, witness, event->site.at, subject_at(ABOUT_EXTENT, event->site.at, 0),
                "'%s' cannot start: a cooperative launch needs its %" PRId64 " blocks resident at once, and %s holds "
                "%s%" PRId64,
                launch->kernel->name, value, goes_by_device ? "the device" : "no device",
                goes_by_device ? "" : "more than ", limit);
    explain_limit(pass, event, "blocks", value, limit);
    pass_fact_text(pass, "cause", "residence");
    pass_advise(pass, "take the grid from cudaOccupancyMaxActiveBlocksPerMultiprocessor, and loop in the kernel");
    return true;
}

// A tensor that is too large says more than an empty one.
static void on_launch(Pass *pass, const Event *event)
{
    if (!check_shape(pass, event, FAULT_LIMIT) && !check_clusters(pass, event) && !check_residence(pass, event) &&
        pass_has_tensors(pass))
        check_shape(pass, event, FAULT_NO_WORK);
}

const Check check_launch_config = {
    .rule =
        {.id = "launch-config",
         .summary = "A kernel is launched with a grid or block size that the GPU refuses.",
         .help =
             "A launch with an empty grid, more than 1024 threads per block, more than __launch_bounds__ allows, or "
             "more than "
             "65535 blocks in y or z does nothing, and says so only to cudaGetLastError. Round divisions up, and keep "
             "block sizes independent of the problem's size.",
         .cwe = 1284},
    .on_launch = on_launch,
};
