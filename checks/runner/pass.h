// The state behind checks/check.h. Rules do not include this.
#ifndef CUVET_CHECKS_RUNNER_PASS_H
#define CUVET_CHECKS_RUNNER_PASS_H

#include "checks/check.h"
#include "checks/run.h"
#include "engine/judge/extremes.h"
#include "engine/judge/shapes.h"
#include "engine/term/map.h"
#include "report/source.h"

#include <stdio.h>

typedef struct {
    Subject subject;
    size_t finding;
} Claim;

// A fault that ends the threads that commit it.
typedef struct {
    const Event *event;
    Term *happens;
    size_t finding;
} Fault;

typedef struct {
    const Check *check;
    const IrFunction *kernel;
    uint64_t likeness;
    enum { REACH_UNASKED, REACH_FOUND, REACH_NOT_FOUND } reach;
    bool seeks_latent;
} SeenLaunch;

// The worst verdict on one access, under the launches of one kernel by one function.
typedef struct {
    const IrFunction *kernel, *holder; // NULL for an access that no launch reached
    bool is_for_needs;                 // it comes from a job that starts at the holder
    bool is_about_size;                // a need could settle it
    bool is_launch;                    // no access: a launch that no witness got to
    size_t need_count;
    AccessResult result;
} Tally;

typedef struct {
    LIST(Tally *) tallies;
    Map by_key;
    Map wanted_holders;
} Coverage;

// What there was when this process began its batch of jobs.
typedef struct {
    size_t findings, claims, seen_launches; // counts
    Coverage coverage;
} Inherited;

struct Pass {
    const RunOptions *options;
    const Gpu *gpu;
    Findings *out;
    Arena arena; // for the whole run
    Sources sources;
    SolverStore latent_store;
    LIST(Claim) claims;
    LIST(SeenLaunch) seen_launches;
    Coverage coverage;
    Inherited inherited;

    // For one trace.
    const Trace *trace;
    Solver *solver;
    Twins twins;
    const Hazards *hazards;        // NULL until a rule asks
    bool seeks_latent;             // in the second walk over it
    Map faulty;                    // the events that have been reported at
    Map site_efforts;              // what the findings at each launch site or place on the host have cost
    Map first_at_place;            // the first event of the current launch at each node
    Map shapes[SHAPES_MODE_COUNT]; // by the host's path
    Map duties;                    // for a tensor's symbol, the one that stands for it where the caller chooses it
    LIST(Fault) faults;
    uint64_t cut_rules; // those that have given up on the current launch

    // For one callback.
    const Check *check;
    size_t check_index;
    const Witness *witness;
    Term *fault; // that the latest witness is for
    FaultKind fault_kind;
    Finding *finding; // NULL while the report is a consequence
    Finding *edited;
};

// Declares `text`, made from the variable arguments of the function around.
#define VFORMAT(text, arena, format)                                   \
    va_list arguments;                                                 \
    va_start(arguments, format);                                       \
    const char *const(text) = arena_vformat(arena, format, arguments); \
    va_end(arguments)

// Copies into the arena of the findings.
const char *pass_keep(Pass *pass, const char *text);
Range pass_keep_range(Pass *pass, Range at);
// The finding that already speaks of the subject, for a fault of this grade; or NULL.
Finding *claimant(const Pass *pass, Subject subject, Grade grade);
// Adds a consequence, unless its place has one.
void finding_relate(Pass *pass, Finding *root, Range at, const char *text);
void pass_notice(Pass *pass, Range at, const char *what);
// What a report of the access or copy as leaving its object is about.
Subject escape_subject(Pass *pass, const Event *event, const Witness *witness);
// The finding of this launch whose mistake also causes the latest witness's fault, or NULL.
Finding *consequence_of(Pass *pass, const Event *event, bool is_escape);
// What the latest witness's latent fault shares with the others that one check of a value would mend; else `otherwise`.
Subject extreme_subject(Pass *pass, Subject otherwise);
// Whether some witness gets to the launch.
bool pass_reaches(Pass *pass, const Event *launch);
// It stands for a library's kernel, in a shape that models/sweeps.h made up.
bool launch_is_modelled(const Launch *launch);
// From the first byte that the launch's threads touch at the access to the one after their last, for the inputs of the
// latest witness. It holds the witness's own bytes, and fits in int64_t. `in_window` is as for offsets_at_place.
Extremes reached_bytes(Pass *pass, const Event *access, bool in_window);
// Fills in the launch and the inputs of a new finding.
void pass_record_witness(Pass *pass, const Event *event);
// Add the facts from which a reproducer is written. The second does nothing unless the event is a copy or a fill.
void reproduction_record_launch(Pass *pass, const Launch *launch);
void reproduction_record_copy(Pass *pass, const Event *event);

// The verdict on one event. `worst` is that of its place so far; no effort goes into a better one. `is_about_size` says
// whether only an extent or an index is in doubt.
AccessResult verdict_on(Pass *pass, const Event *event, AccessVerdict worst, bool *is_about_size);

// For an entry that is given tensors: what the way to the event says of their shapes, that none has more than `most`
// elements, and whether one has a part in the fault.
const Shapes *pass_shapes(Pass *pass, const Event *event, ShapesMode mode);
Term *tensors_fit(Pass *pass, const Shapes *shapes, Wide most);
bool tensor_bears_on(Pass *pass, const Tensor *tensor, const Event *event, Term *fault);
// In place of judge_ask.
Witness tensors_ask(Pass *pass, const Event *event, Query query);
// Adds the shapes in the witness to the new finding.
void tensors_record(Pass *pass, const Event *event);
// Adds the call that Python would make, when all its arguments can be written.
void tensors_record_call(Pass *pass, const Event *event);
// Whether the access stays in its object, which has a size, given `need`, which is NULL when nothing has to be given.
bool tensors_prove(Pass *pass, const Event *event, const char **need);

// The verdicts on accesses: of the events of a trace, of a function's accesses that no event covered, and of each
// place.
void coverage_judge(Pass *pass);
void coverage_add_function(Pass *pass, const IrFunction *function, const char *skipped);
// Has the rules look at the launch again from its holder, where the way to it is no obstacle.
void coverage_add_unreached(Pass *pass, const Launch *launch);
bool coverage_holds_unreached(const Pass *pass, const IrFunction *holder);
bool coverage_wants_needs(const Pass *pass, const IrFunction *holder);
void coverage_finish(Pass *pass);
void coverage_save(const Pass *pass, FILE *stream);
void coverage_merge(Pass *pass, const char **next);

// The parts of an EngineSink that carry a batch of jobs between processes. `context` is the pass.
void batch_begin(void *context);
void batch_save(void *context, FILE *stream);
bool batch_merge(void *context, const char *results, Error *error);

// The launches and annotations that the source has, and a launch that the rules have just seen.
void census_add_program(Pass *pass, const IrProgram *program);
void census_add_launch(Pass *pass, const Event *event);

#endif
