#include "checks/check.h"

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
        pass_report(pass, event, witness, event->site.at, subject_at(ABOUT_EXTENT, event->site.at, 0),
                    "'%s' cannot start: %s is %" PRId64 "; %s allows 1 to %" PRId64, launch->kernel->name,
                    sizes[i].name, value, sizes[i].limiter, sizes[i].most);
        explain_way(pass, event);
        pass_anchor(pass, "grid", node_range(launch->grid_node));
        pass_anchor(pass, "block", node_range(launch->block_node));
        pass_fact_text(pass, "dimension", sizes[i].name);
        pass_fact(pass, "value", value);
        pass_fact(pass, "limit", sizes[i].most);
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

// A tensor that is too large says more than an empty one.
static void on_launch(Pass *pass, const Event *event)
{
    if (!check_shape(pass, event, FAULT_LIMIT) && pass_has_tensors(pass))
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
