// All that a rule sees: the events of a trace, questions about them, and the means to report. A rule changes no state.
// Strings that these functions return live until the trace has been judged.
#ifndef CUVET_CHECKS_CHECK_H
#define CUVET_CHECKS_CHECK_H

#include "engine/judge/hazard.h"
#include "engine/judge/judge.h"
#include "engine/judge/threads.h"
#include "engine/trace/event.h"
#include "ir/gpu.h"
#include "report/finding.h"

#include <inttypes.h>

typedef struct Pass Pass;

// Callbacks come in the order of the trace, and for one event in the order of checks/list.h. Once a rule has reported
// at an access, copy or free, later rules do not see it.
typedef struct {
    Rule rule;
    void (*on_allocation)(Pass *pass, const Event *event);
    void (*on_access)(Pass *pass, const Event *event);
    void (*on_transfer)(Pass *pass, const Event *event);
    void (*on_release)(Pass *pass, const Event *event);
    void (*on_call)(Pass *pass, const Event *event);
    void (*on_launch)(Pass *pass, const Event *event);
    // After the kernel's events, for rules that need their history.
    void (*after_launch)(Pass *pass, const Event *event);
    // After all events.
    void (*after_trace)(Pass *pass);
} Check;

// ---- Asking ----

Terms *pass_terms(const Pass *pass);
// For the judge's searches.
Solver *pass_solver(const Pass *pass);
Twins *pass_twins(Pass *pass);
const Gpu *pass_gpu(const Pass *pass);
const Trace *pass_trace(const Pass *pass);
// Whether the entry is given PyTorch tensors.
bool pass_has_tensors(const Pass *pass);
bool pass_wants_latent(const Pass *pass);
// A witness that `fault` holds at the event; NULL when that is impossible, undecided, or latent and not asked for.
const Witness *pass_witness(Pass *pass, const Event *event, Term *fault, FaultKind kind);
// For a fault of every thread that gets to the event: a possible witness that knows of no such thread, or NULL when
// none gets there.
const Witness *pass_unless_excluded(Pass *pass, const Event *event);
// Whether cheap reasoning shows that `condition` never holds at the event.
bool pass_excludes(Pass *pass, const Event *event, Term *condition);
// Saturates at the limits of int64_t.
int64_t witness_int(Pass *pass, const Witness *witness, Term *term);
// Whether this rule has already judged a launch that does the very same in that space. After many launches of one
// kernel that are not alike it is true too, and that cut is reported.
bool pass_has_seen(Pass *pass, const Event *launch, Space space);
// Says that a rule gave up at the event because it would cost too much.
void pass_give_up(Pass *pass, const Event *event, const char *what);

// The uses of a buffer that no wait puts in order, and a witness that two of them meet.
const Hazards *pass_hazards(Pass *pass);
const Witness *pass_hazard_witness(Pass *pass, const Hazard *hazard, HazardQuestion *question);

// When the region is not within its object; false when no size is in view.
Term *region_escapes(Pass *pass, const Region *region);
// Only the member array, row or piece that it must stay in; false when there is none.
Term *region_leaves_part(Pass *pass, const Region *region);
bool region_is_pageable(const Region *region);

// The term as another thread of the block sees it, at its own iterations of the event's loops, or at the same ones when
// `event` is NULL.
Term *other_thread(Pass *pass, const Launch *launch, const Event *event, Term *term);
Term *launch_block_threads(Pass *pass, const Launch *launch);
// Whether a later free in the launch may be of this allocation, through a pointer that came from another thread.
bool allocation_is_handed_over(const Event *allocation);

// ---- Reporting ----

// What a finding is about. A second finding about the same thing is a consequence of the first.
typedef enum {
    ABOUT_EXTENT, // an access or a launch goes too far
    ABOUT_SIZE,   // an object was made too small, which explains every access past its end
    ABOUT_LIFETIME,
    ABOUT_SPACE,
    ABOUT_VALUE,
    ABOUT_ORDER,
    ABOUT_PHASE, // what lies between two barriers
    ABOUT_ALIGNMENT,
    ABOUT_LANES,
    ABOUT_CODE,
} Aspect;
typedef uint64_t Subject;

Subject subject_of(Aspect aspect, const Object *object);
Subject subject_at(Aspect aspect, Range at, int64_t part);
// The object, as the code at one place uses it.
Subject subject_in(Aspect aspect, const Object *object, Range at);
bool pass_has_reported(const Pass *pass, Subject subject);
// Whether an earlier rule has reported at the event.
bool pass_is_faulty(const Pass *pass, const Event *event);
// Whether the access has been found to leave its object, here or in an earlier launch.
bool pass_has_escape(const Pass *pass, const Event *event);

// Starts a finding, which the functions below add to. When it is only a consequence of an earlier one, it becomes a
// related place of that, and they do nothing, but that its edits join those of a finding of the same rule.
void pass_report(Pass *pass, const Event *event, const Witness *witness, Range at, Subject subject, const char *format,
                 ...) __attribute__((format(printf, 6, 7)));
// Whether the latest report started a finding.
bool pass_is_new(const Pass *pass);
// Whether it did, or is a consequence whose edits join those of its finding.
bool pass_takes_edits(const Pass *pass);
void pass_also_about(Pass *pass, Subject subject);
// Moves the new finding. Its identity stays that of the place where it was reported, its `access` anchor.
void pass_show_at(Pass *pass, Range at);
void pass_advise(Pass *pass, const char *format, ...) __attribute__((format(printf, 2, 3)));
// The next step of the story. Steps, anchors and edits that have no place in the user's code are left out.
void pass_note(Pass *pass, Range at, const char *format, ...) __attribute__((format(printf, 3, 4)));
void pass_anchor(Pass *pass, const char *role, Range at);
void pass_fact(Pass *pass, const char *name, int64_t number);
void pass_fact_text(Pass *pass, const char *name, const char *text);
void pass_picture(Pass *pass, PictureKind kind, const char *label, int64_t size_bytes);
void pass_span(Pass *pass, const char *label, int64_t from, int64_t to);
// The finding may not happen on another architecture.
void pass_bind_to_architecture(Pass *pass);

// Steps and anchors that many rules share: where an object comes from, and the calls and launch that lead to an event.
void explain_object(Pass *pass, const Object *object);
void explain_way(Pass *pass, const Event *event);
// The calls that lead to `second` from where its way parts from that to `first`.
void explain_other_way(Pass *pass, const Event *first, const Event *second);
// The event's access or call, with its pointer, index and size.
void explain_anchors(Pass *pass, const Event *event);
// The two places of a hazard, and which of their runs they are.
void explain_hazard_anchors(Pass *pass, const Hazard *hazard);
// A whole finding for an access or copy that leaves its object, but for advice and edits.
void report_escape(Pass *pass, const Event *event, const Witness *witness);
// Its advice, for a kernel's access past the end: how far the launch reaches, and what looks wrong.
void advise_overrun(Pass *pass, const Event *event);

// ---- Words ----

const char *pass_format(Pass *pass, const char *format, ...) __attribute__((format(printf, 2, 3)));
// The exact bytes of the range; NULL when it is in a macro's body or cannot be read.
const char *pass_source(Pass *pass, Range at);
// The text of a node as the user wrote it, on one line; else `otherwise`.
const char *pass_spelling(Pass *pass, const IrNode *node, const char *otherwise);
Range node_range(const IrNode *node);
const char *space_name(Space space);
const char *region_name(Pass *pass, const Region *region);
// "block 1, thread 0", or "the host".
const char *describe_thread(Pass *pass, const Witness *witness, const Event *event);
// "3" or "(3,1)", for the three axes of a thread's or block's index.
const char *describe_index(Pass *pass, const Witness *witness, Term *const *axes);
// "tile[256]".
const char *describe_element(Pass *pass, const Region *region, int64_t offset_bytes);
const char *describe_verb(const Event *event);
// The last subscript in the address of a region, or NULL.
const IrNode *region_subscript(const Region *region);
// The unit that messages count the region's object in.
int64_t region_element_bytes(const Region *region);

#endif
