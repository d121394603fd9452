#include "checks/check.h"
#include "checks/fixes/fixes.h"

enum {
    SAMPLED_BLOCKS = 16,
    LEAST_DRAWS = 4000,
    BLOCKS_PER_PROCESSOR = 32,
    SMALLEST_FOOTPRINT = 80,
    MEBIBYTE = 1 << 20
};

// What the threads of a launch hold at once. `least` leaves out what is in doubt, and `most` adds the allocator's
// overhead.
typedef struct {
    double least, most;
    double least_kept, most_kept; // of those, what outlives the launch
    double allocations;
    const Event *largest;
    double largest_bytes;
} Demand;

typedef struct {
    const Event *event;
    bool is_released;
    bool is_handed_over; // taken to be freed by the end of its block, whichever thread does it
} Use;

typedef LIST(Use) Uses;

static Uses heap_uses(Pass *pass, const Launch *launch)
{
    Uses uses = {0};
    for (size_t i = 0; i < launch->event_count; i++) {
        const Event *event = &launch->events[i];
        if (event->kind != EVENT_ALLOCATION &&
            (event->kind != EVENT_RELEASE || event->region.object->space != SPACE_HEAP))
            continue;
        for (size_t j = 0; j < uses.count; j++)
            uses.items[j].is_released |= uses.items[j].event->region.object == event->region.object;
        const bool is_handed_over = event->kind == EVENT_ALLOCATION && allocation_is_handed_over(event);
        LIST_PUSH(pass_terms(pass)->arena, uses, (Use){event, is_handed_over, is_handed_over});
    }
    return uses;
}

// Adds one thread, whose indices are assigned, `weight` times; only `resident` of such threads run at once.
static void add_thread(Terms *terms, const Uses *uses, double weight, double resident, Demand *demand)
{
    double least = 0, most = 0, least_peak = 0, most_peak = 0, least_handed = 0, most_handed = 0;
    for (size_t i = 0; i < uses->count; i++) {
        const Event *event = uses->items[i].event;
        const Interval happens = term_evaluate(terms, event->thread_path),
                       size = term_evaluate(terms, event->region.object->size);
        const double low = (double)wide_max(size.low, SMALLEST_FOOTPRINT),
                     high = (double)gpu_heap_footprint_bytes((int64_t)wide_min(size.high, INT64_MAX));
        if (event->kind == EVENT_RELEASE) {
            least = happens.high && least >= low ? least - low : least;
            most -= happens.low ? high : 0;
            continue;
        }
        double repeats = 1;
        for (size_t j = event->launch->outer_iterations; j < event->iteration_count && !uses->items[i].is_released; j++)
            repeats *= (double)(event->iterations[j]->range.high + 1);
        least += (double)happens.low * low * repeats;
        most += (double)happens.high * high * repeats;
        if (uses->items[i].is_handed_over) {
            least_handed += (double)happens.low * low;
            most_handed += (double)happens.high * high;
        }
        least_peak = least > least_peak ? least : least_peak;
        most_peak = most > most_peak ? most : most_peak;
        demand->allocations += weight * (double)happens.high * repeats;
        if (happens.high && high * repeats > demand->largest_bytes) {
            demand->largest = event;
            demand->largest_bytes = high * repeats;
        }
    }
    least = least > least_handed ? least - least_handed : 0;
    most = most > most_handed ? most - most_handed : 0;
    demand->least_kept += weight * least;
    demand->most_kept += weight * most;
    demand->least += weight * (least + resident * (least_peak - least));
    demand->most += weight * (most + resident * (most_peak - most));
}

// An allocation that a loop keeps stands for all the loop's rounds, so each thread is looked at in an arbitrary one.
static void draw_iterations(Terms *terms, const Uses *uses, uint64_t *random)
{
    for (size_t i = 0; i < uses->count; i++) {
        const Event *event = uses->items[i].event;
        for (size_t j = event->launch->outer_iterations;
             j < event->iteration_count && event->kind == EVENT_ALLOCATION && !uses->items[i].is_released; j++) {
            *random = *random * 6364136223846793005U + 1442695040888963407U;
            term_assign(terms, event->iterations[j], (Wide)(*random >> 20) % (event->iterations[j]->range.high + 1));
        }
    }
}

// The witness supplies inputs and the like; the thread's own indices, and data, stay open.
static Sweep sweep_threads(Pass *pass, const Launch *launch, const Uses *uses, const Witness *witness)
{
    Sweep sweep = {0};
    TermList given = {0};
    for (size_t i = 0; i < uses->count; i++) {
        term_collect(pass_terms(pass), uses->items[i].event->path, TERM_SYMBOL, SYMBOL_INPUT | SYMBOL_DEVICE, &given);
        term_collect(pass_terms(pass), uses->items[i].event->region.object->size, TERM_SYMBOL,
                     SYMBOL_INPUT | SYMBOL_DEVICE, &given);
    }
    for (size_t i = 0; i < given.count; i++)
        sweep_fix(pass_terms(pass), &sweep, given.items[i], witness_int(pass, witness, given.items[i]));
    for (size_t axis = 0; axis < 3; axis++)
        sweep_add(&sweep, launch->thread[axis]);
    return sweep;
}

// False when the launch's shape is not known. Large grids are sampled.
static bool estimate(Pass *pass, const Launch *launch, const Witness *witness, Demand *demand)
{
    const Gpu *gpu = pass_gpu(pass);
    const Uses uses = heap_uses(pass, launch);
    int64_t grid[3];
    double blocks = 1, threads = 1;
    for (size_t axis = 0; axis < 3; axis++) {
        if (!term_is_constant(launch->block[axis].bits) ||
            launch->grid[axis].bits->depends & (SYMBOL_OPEN | SYMBOL_DATA | SYMBOL_UNKNOWN))
            return false;
        grid[axis] = witness_int(pass, witness, launch->grid[axis].bits);
        blocks *= (double)grid[axis];
        threads *= (double)launch->block[axis].bits->constant;
    }
    if (blocks < 1 || threads < 1 || threads > (double)gpu->max_block_threads)
        return false;
    const int64_t per_processor = (int64_t)wide_min(gpu->processor_threads / (int64_t)threads, BLOCKS_PER_PROCESSOR);
    const double capacity = (double)(per_processor * gpu->typical_processors);
    // The first block stands for itself alone, since it often does what the others do not.
    const int64_t samples = blocks < SAMPLED_BLOCKS ? (int64_t)blocks : SAMPLED_BLOCKS;
    const double share = samples > 1 ? (blocks - 1) / (double)(samples - 1) : 1;
    const int64_t draws = 1 + (int64_t)(LEAST_DRAWS / (threads * (double)samples));
    uint64_t random = 1;
    for (int64_t sample = 0; sample < samples; sample++) {
        Sweep sweep = sweep_threads(pass, launch, &uses, witness);
        Wide block = sample ? 1 + (Wide)(((double)sample - 0.5) * share) : 0;
        for (size_t axis = 0; axis < 3; block /= grid[axis++])
            sweep_fix(pass_terms(pass), &sweep, launch->block_index[axis], (int64_t)(block % grid[axis]));
        for (int64_t draw = 0; draw < draws; draw++)
            while (sweep_next(pass_terms(pass), &sweep)) {
                draw_iterations(pass_terms(pass), &uses, &random);
                add_thread(pass_terms(pass), &uses, (sample ? share : 1) / (double)draws,
                           blocks < capacity ? 1 : capacity / blocks, demand);
            }
    }
    return true;
}

static bool frees_others_memory(const Launch *launch)
{
    for (size_t i = 0; i < launch->event_count; i++)
        if (launch->events[i].kind == EVENT_RELEASE && launch->events[i].region.object->space != SPACE_HEAP)
            return true;
    return !launch->is_complete;
}

static void add_earlier_launches(Pass *pass, const Event *event, const Witness *witness, Demand *demand)
{
    enum { MAX_EARLIER = 32 };
    const Launch *launch = event->launch;
    size_t count = 0;
    for (const Launch *earlier = launch->previous;
         earlier && earlier->path == launch->path && !frees_others_memory(earlier); earlier = earlier->previous) {
        Demand held = {0};
        if (!heap_uses(pass, earlier).count)
            continue;
        if (count++ == MAX_EARLIER) {
            pass_give_up(pass, event,
                         "the budget for adding up what earlier launches keep of the device heap was spent");
            return;
        }
        if (estimate(pass, earlier, witness, &held)) {
            demand->least += held.least_kept;
            demand->most += held.most_kept;
        }
    }
}

// What a launch keeps piles up over a host loop of known length, when no kernel frees what others allocated.
static void add_host_loops(Pass *pass, const Event *event, Demand *demand)
{
    const Trace *trace = pass_trace(pass);
    double rounds = 1;
    for (size_t i = 0; i < event->iteration_count; i++)
        rounds *= (double)(event->iterations[i]->range.high + 1);
    if (event->path->depends & SYMBOL_ITERATION || demand->most_kept < 1 || rounds < 2)
        return;
    for (size_t i = 0; i < trace->count; i++)
        if (trace->events[i].kind == EVENT_LAUNCH && frees_others_memory(trace->events[i].launch))
            return;
    demand->least += (rounds - 1) * demand->least_kept;
    demand->most += (rounds - 1) * demand->most_kept;
}

static int64_t whole_bytes(double bytes)
{
    return bytes < 0x1p62 ? (int64_t)(bytes + 0.5) : INT64_MAX / 2;
}

static void report(Pass *pass, const Event *event, const Witness *witness, const Demand *demand, int64_t limit)
{
    const Launch *launch = event->launch;
    const bool is_set = !term_is_false(launch->heap_limit_bytes), is_late = launch->late_heap_limit.node,
               is_over = demand->least > (double)limit;
    const bool is_known = demand->most > 0 && demand->most < 0x1p40 &&
                          !(event->region.object->size->depends & (SYMBOL_DATA | SYMBOL_UNKNOWN | SYMBOL_OPEN));
    const int64_t bytes = whole_bytes(is_over || !is_known ? demand->least : demand->most),
                  size = witness_int(pass, witness, event->region.object->size);
    const char *need =
        is_over    ? pass_format(pass, "hold at least %" PRId64 " bytes of the device heap at once", bytes)
        : is_known ? pass_format(pass, "take about %" PRId64 " bytes of the device heap, overhead included", bytes)
                   : "allocate an amount that is not known from the device heap";
    pass_report(pass, event, witness, event->site.at, subject_at(ABOUT_SPACE, launch->kernel->at, 0),
                "the threads of '%s' %s; it has %" PRId64 "%s", launch->kernel->name, need, limit,
                is_late  ? ", as the limit is set too late"
                : is_set ? ""
                         : ", as no limit is set");
    if (is_late)
        pass_note(pass, launch->late_heap_limit.at, "this call fails, because a kernel has already used the heap");
    else if (is_set)
        pass_note(pass, launch->heap_limit.at, "the heap is set to %" PRId64 " bytes here", limit);
    explain_way(pass, event);
    explain_anchors(pass, event);
    pass_note(pass, event->site.at, "%s, and gets null once the heap is full",
              is_known ? pass_format(pass, "a thread allocates %" PRId64 " bytes here", size)
                       : "a thread allocates here");
    pass_anchor(pass, "limit", node_range(is_late ? launch->late_heap_limit.node : launch->heap_limit.node));
    pass_fact(pass, "demandBytes", bytes);
    pass_fact(pass, "limitBytes", limit);
    pass_fact(pass, "allocationBytes", size);
    pass_fact(pass, "allocations", whole_bytes(demand->allocations));
    pass_fact_text(pass, "cause", is_late ? "late" : is_set ? "exceeded" : "unset");
    pass_picture(pass, PICTURE_BUDGET, "device heap", limit);
    pass_span(pass, launch->kernel->name, 0, bytes);
    const int64_t mebibytes = whole_bytes(2 * demand->most) / MEBIBYTE + 1;
    pass_advise(pass, "before the first launch, call cudaDeviceSetLimit(cudaLimitMallocHeapSize, %s)",
                is_known ? pass_format(pass, "(size_t)%" PRId64 " << 20", mebibytes) : "BYTES");
    if (is_known && pass_is_new(pass))
        fix_heap_limit(pass, launch, mebibytes);
}

static void after_launch(Pass *pass, const Event *event)
{
    Terms *terms = pass_terms(pass);
    const Launch *launch = event->launch;
    const Uses uses = heap_uses(pass, launch);
    if (!uses.count || !term_is_constant(launch->heap_limit_bytes))
        return;
    const bool is_set = !term_is_false(launch->heap_limit_bytes);
    const int64_t limit =
        is_set ? (int64_t)wide_min(launch->heap_limit_bytes->constant, INT64_MAX) : GPU_DEFAULT_HEAP_BYTES;
    const Event *first = uses.items[0].event;
    const Witness *witness = NULL;
    for (size_t i = 0; i < uses.count && !witness; i++) {
        first = uses.items[i].event;
        witness = first->kind == EVENT_ALLOCATION ? pass_witness(pass, first, terms->one, FAULT_HEAP) : NULL;
    }
    Demand demand = {0};
    if (!witness || witness->outcome == OUTCOME_LATENT)
        return;
    const bool is_estimated = estimate(pass, launch, witness, &demand);
    add_host_loops(pass, event, &demand);
    add_earlier_launches(pass, event, witness, &demand);
    const bool is_small = is_estimated && 2 * demand.most <= (double)limit;
    if (demand.least <= (double)limit && !launch->late_heap_limit.node && (is_set || is_small))
        return;
    const FaultKind kind = demand.least > (double)limit || launch->late_heap_limit.node ? FAULT_HEAP : FAULT_HEAP_RISK;
    const Event *at = demand.largest ? demand.largest : first;
    witness = pass_witness(pass, at, terms->one, kind);
    if (!witness) {
        at = first;
        witness = pass_witness(pass, at, terms->one, kind);
    }
    if (witness)
        report(pass, at, witness, &demand, limit);
}

const Check check_device_heap_limit = {
    .rule = {.id = "device-heap-limit",
             .summary = "Kernels allocate more from the device heap than it is sure to hold.",
             .help = "malloc and new in a kernel draw on one heap of 8 MiB for all threads, with about 90 bytes as the "
                     "least that an "
                     "allocation takes. When it is full they return null. Call "
                     "cudaDeviceSetLimit(cudaLimitMallocHeapSize, ...) "
                     "before the first launch that allocates, or pass the kernel a buffer from cudaMalloc.",
             .cwe = 770},
    .after_launch = after_launch,
};
