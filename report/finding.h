// What an analysis produces: findings, and a verdict on each kernel access. Plain data in an arena.
#ifndef CUVET_REPORT_FINDING_H
#define CUVET_REPORT_FINDING_H

#include "ir/arena.h"
#include "ir/range.h"

typedef enum { GRADE_LATENT, GRADE_POSSIBLE, GRADE_CERTAIN } Grade;

typedef struct {
    const char *id;
    const char *summary; // one sentence
    const char *help;    // a paragraph: why it fails and how to mend it
    int cwe;
    bool off_by_default;
} Rule;

typedef struct {
    Range at;
    const char *text;
} Note;

// A piece of source that plays a part in the fault, for probes to instrument. docs/architecture.md lists the roles.
typedef struct {
    const char *role;
    Range at;
} Anchor;

// A named part of the witness: a number, or a text when `text` is set.
typedef struct {
    const char *name;
    int64_t number;
    const char *text;
} Fact;

// A value that the program must be given for a possible finding to happen.
typedef struct {
    int argument;     // its position in argv, or 0 when it comes from elsewhere
    const char *name; // "argv[1]", "the number read at line 12"
    int64_t value;
} Input;

typedef enum { ARGUMENT_INTEGER, ARGUMENT_BUFFER, ARGUMENT_HOST_BUFFER, ARGUMENT_OTHER } ArgumentKind;

typedef struct {
    const char *name;
    const char *type; // as it would be written in a cast
    ArgumentKind kind;
    int64_t value;        // the integer, or the buffer's size in bytes (-1 when no size is in view)
    int64_t offset_bytes; // of the pointer in its buffer
} KernelArgument;

// The witness's launch, enough to write a reproducer.
typedef struct {
    const char *kernel; // as a caller at file scope would write it; NULL when the fault involves no launch
    const char *file;   // the translation unit that defines it
    int64_t grid[3], block[3], shared_bytes;
    int64_t block_index[3], thread_index[3];
    LIST(KernelArgument) arguments;
} WitnessLaunch;

typedef enum { PICTURE_NONE, PICTURE_BUFFER, PICTURE_BUDGET, PICTURE_RACE, PICTURE_LANES } PictureKind;

// BUFFER: the bytes [from, to) that a block or a copy touches. BUDGET: one part of the demand, stacked from 0.
// RACE: one thread's lane, with the bytes it touches.
typedef struct {
    const char *label;
    int64_t from, to;
} Span;

typedef struct {
    PictureKind kind;
    const char *label; // the buffer or the budget
    int64_t size_bytes;
    LIST(Span) spans;
} Picture;

// Replaces `at`, which is empty for an insertion. A newline in `text` stands for the file's own line ending.
typedef struct {
    Range at;
    const char *text;
} Edit;

typedef enum { VERDICT_NONE, VERDICT_CONFIRMED, VERDICT_NOT_REPRODUCED, VERDICT_INCONCLUSIVE } Verdict;

// What a GPU showed. Any text may be NULL.
typedef struct {
    Verdict verdict;
    const char *evidence; // what was observed, or why nothing could be
    const char *device, *driver, *toolkit;
    bool by_reproducer;
} Verification;

typedef enum { LEVEL_OF_GRADE, LEVEL_NOTE, LEVEL_WARNING, LEVEL_ERROR } Level;
typedef enum { BASELINE_NONE, BASELINE_NEW, BASELINE_UNCHANGED } BaselineState;

// What becomes of a finding after the analysis. A rule leaves it zeroed.
typedef struct {
    Level level;             // from the configuration
    const char *suppression; // the reason in its cuvet-ignore comment; NULL when it is not suppressed
    BaselineState baseline;
    const char *fault_print, *line_print, *context_print; // see report/fingerprint.h
    Verification verification;
} Review;

typedef struct {
    const char *rule;
    Grade grade;
    Range at;
    const char *function; // that holds `at`
    const char *message;
    const char *advice;       // how to mend it
    const char *architecture; // "sm_90": whose limits were used
    bool architecture_bound;  // the fault may not happen on another one
    bool from_main;           // the path to the fault starts at `main`
    LIST(Note) flow;          // in the order things happen, from host to kernel
    LIST(Note) related;       // consequences of the same fault
    LIST(Anchor) anchors;
    LIST(Fact) facts;
    LIST(Input) inputs;
    WitnessLaunch launch;
    Picture picture;
    LIST(Edit) fix; // empty when the repair is not clear
    Review review;
} Finding;

// Ordered so that the greatest of several verdicts on one access stands.
typedef enum { ACCESS_PROVED, ACCESS_CONDITIONAL, ACCESS_UNDECIDED, ACCESS_FAULTY } AccessVerdict;

typedef struct {
    Range at;
    AccessVerdict verdict;
    const char *reason; // the need, in the user's names, when conditional; the cause when undecided
    bool is_global;     // global memory, as against shared and local
    Range lost_at;      // where an undecided access's size was lost; may be empty
} AccessResult;

// Whether a launch was checked for races. Of several verdicts on one place, the greatest stands.
typedef enum { LAUNCH_UNCHECKED, LAUNCH_CHECKED, LAUNCH_CUT } LaunchVerdict;

typedef struct {
    Range at;
    LaunchVerdict verdict;
} LaunchResult;

// A zeroed Findings is empty; release it with arena_release(&findings.arena).
typedef struct {
    Arena arena;
    LIST(Finding) findings;
    LIST(AccessResult) accesses; // one for each place
    LIST(LaunchResult) launches; // may repeat a place
    LIST(Range) assumptions;     // the CUVET_ASSUME and CUVET_BUFFER in the code; may repeat a place
    LIST(Note) notices;          // budgets that were spent, and where
} Findings;

#endif
