// Builds findings, one for each fault.
#include "checks/runner/pass.h"

#include <string.h>

const char *pass_keep(Pass *pass, const char *text)
{
    return arena_string(&pass->out->arena, text);
}

Range pass_keep_range(Pass *pass, Range at)
{
    at.file = pass_keep(pass, at.file);
    return at;
}

const char *pass_format(Pass *pass, const char *format, ...)
{
    VFORMAT(text, pass_terms(pass)->arena, format);
    return text;
}

void pass_notice(Pass *pass, Range at, const char *what)
{
    pass->cut_rules |= UINT64_C(1) << pass->check_index;
    for (size_t i = 0; i < pass->out->notices.count; i++)
        if (range_equal(pass->out->notices.items[i].at, at) && !strcmp(pass->out->notices.items[i].text, what))
            return;
    LIST_PUSH(&pass->out->arena, pass->out->notices, (Note){pass_keep_range(pass, at), pass_keep(pass, what)});
}

void pass_give_up(Pass *pass, const Event *event, const char *what)
{
    pass_notice(pass, event->site.at.file ? event->site.at : event->launch->kernel->at, what);
}

Subject subject_at(Aspect aspect, Range at, int64_t part)
{
    uint64_t key = (uint64_t)part * (ABOUT_CODE + 1) + aspect;
    for (const char *letter = at.file; letter && *letter; letter++)
        key = key * 31 + (unsigned char)*letter;
    return (key * 0x9e3779b97f4a7c15U + at.line) * 0x9e3779b97f4a7c15U + at.column;
}

// A variable is the same wherever it is used; what a call allocates depends on who called.
Subject subject_of(Aspect aspect, const Object *object)
{
    const bool is_allocated = !object->is_variable && object->made.call;
    return subject_at(aspect, object->made.at, is_allocated ? (int64_t)object->made.call->key : 0);
}

Subject subject_in(Aspect aspect, const Object *object, Range at)
{
    return subject_at(aspect, at, (int64_t)subject_of(aspect, object));
}

Finding *claimant(const Pass *pass, Subject subject, Grade grade)
{
    for (size_t i = 0; i < pass->claims.count; i++) {
        Finding *finding = &pass->out->findings.items[pass->claims.items[i].finding];
        if (pass->claims.items[i].subject == subject && (finding->grade != GRADE_LATENT || grade == GRADE_LATENT))
            return finding;
    }
    return NULL;
}

bool pass_has_reported(const Pass *pass, Subject subject)
{
    return claimant(pass, subject, GRADE_POSSIBLE);
}

void pass_also_about(Pass *pass, Subject subject)
{
    const Finding *finding = pass->finding ? pass->finding : pass->edited;
    if (finding && !claimant(pass, subject, finding->grade))
        LIST_PUSH(&pass->arena, pass->claims, (Claim){subject, (size_t)(finding - pass->out->findings.items)});
}

static Finding *find_root(Pass *pass, const Event *event, Range at, Subject subject, Grade grade)
{
    Finding *root = claimant(pass, subject_at(ABOUT_CODE, at, (int64_t)pass->check_index), grade);
    if (!root)
        root = claimant(pass, subject, grade);
    return root || event->kind != EVENT_ACCESS || pass->check->after_launch || pass->check->after_trace ||
                   pass->check->on_allocation
               ? root
               : consequence_of(pass, event, subject == subject_at(ABOUT_EXTENT, at, 0));
}

void finding_relate(Pass *pass, Finding *root, Range at, const char *text)
{
    if (range_equal(root->at, at))
        return;
    for (size_t i = 0; i < root->related.count; i++)
        if (range_equal(root->related.items[i].at, at))
            return;
    LIST_PUSH(&pass->out->arena, root->related, (Note){pass_keep_range(pass, at), pass_keep(pass, text)});
}

static const IrFunction *function_holding(const Call *call, Range at)
{
    for (; call; call = call->caller) {
        const Range body = call->function->body ? call->function->body->at : (Range){0};
        if (body.file && call->function->at.line <= at.line && at.line <= body.end_line && !strcmp(body.file, at.file))
            return call->function;
    }
    return NULL;
}

// The place is on the way to the event, or to the allocation of its object.
static const char *function_at(const Event *event, Range at)
{
    const IrFunction *function = function_holding(event->site.call, at);
    if (!function && event->region.object)
        function = function_holding(event->region.object->made.call, at);
    if (!function && event->kind == EVENT_LAUNCH)
        function = event->launch->kernel;
    return function ? function->name : NULL;
}

void pass_report(Pass *pass, const Event *event, const Witness *witness, Range at, Subject subject, const char *format,
                 ...)
{
    Findings *out = pass->out;
    const Grade grade = witness->outcome == OUTCOME_CERTAIN    ? GRADE_CERTAIN
                        : witness->outcome == OUTCOME_POSSIBLE ? GRADE_POSSIBLE
                                                               : GRADE_LATENT;
    pass->witness = witness;
    pass->finding = pass->edited = NULL;
    at = at.file ? at : event->site.at;
    if (!at.file)
        return;
    VFORMAT(message, pass_terms(pass)->arena, format);
    Finding *root = find_root(pass, event, at, subject, grade);
    // A latent fault changes no other finding.
    if (grade == GRADE_LATENT && root && root->grade != GRADE_LATENT)
        return;
    const Subject extreme = grade == GRADE_LATENT ? extreme_subject(pass, subject) : subject;
    root = root ? root : claimant(pass, extreme, grade);
    if (root) {
        finding_relate(pass, root, at, pass_format(pass, "also: %s", message));
        pass->edited = !strcmp(root->rule, pass->check->rule.id) && root->fix.count ? root : NULL;
    } else {
        LIST_PUSH(&out->arena, out->findings,
                  (Finding){.rule = pass->check->rule.id,
                            .grade = grade,
                            .at = pass_keep_range(pass, at),
                            .function = pass_keep(pass, function_at(event, at)),
                            .message = pass_keep(pass, message),
                            .architecture = pass_keep(pass, pass->options->architecture),
                            .from_main = pass->trace->from_main});
        root = pass->finding = pass->edited = &out->findings.items[out->findings.count - 1];
        pass_record_witness(pass, event);
    }
    const size_t index = (size_t)(root - out->findings.items);
    const Subject place = subject_at(ABOUT_CODE, at, (int64_t)pass->check_index);
    if (!claimant(pass, place, grade))
        LIST_PUSH(&pass->arena, pass->claims, (Claim){place, index});
    if (!claimant(pass, subject, grade))
        LIST_PUSH(&pass->arena, pass->claims, (Claim){subject, index});
    if (!claimant(pass, extreme, grade))
        LIST_PUSH(&pass->arena, pass->claims, (Claim){extreme, index});
    if (grade == GRADE_LATENT || pass->check->after_launch || pass->check->after_trace)
        return;
    map_put(pass_terms(pass)->arena, &pass->faulty, event, pass);
    if (event->kind == EVENT_ACCESS && event->on_device)
        LIST_PUSH(&pass->arena, pass->faults,
                  (Fault){event, term_and(pass_terms(pass), event->thread_path, pass->fault), index});
}

void pass_show_at(Pass *pass, Range at)
{
    if (pass->finding && at.file)
        pass->finding->at = pass_keep_range(pass, at);
}

void pass_advise(Pass *pass, const char *format, ...)
{
    if (!pass->finding)
        return;
    VFORMAT(text, &pass->out->arena, format);
    pass->finding->advice = text;
}

void pass_note(Pass *pass, Range at, const char *format, ...)
{
    if (!pass->finding || !at.file)
        return;
    VFORMAT(text, &pass->out->arena, format);
    LIST_PUSH(&pass->out->arena, pass->finding->flow, (Note){pass_keep_range(pass, at), text});
}

void pass_anchor(Pass *pass, const char *role, Range at)
{
    for (size_t i = 0; pass->finding && i < pass->finding->anchors.count; i++)
        if (!strcmp(pass->finding->anchors.items[i].role, role))
            return;
    if (pass->finding && at.file)
        LIST_PUSH(&pass->out->arena, pass->finding->anchors, (Anchor){role, pass_keep_range(pass, at)});
}

void pass_fact(Pass *pass, const char *name, int64_t number)
{
    if (pass->finding)
        LIST_PUSH(&pass->out->arena, pass->finding->facts, (Fact){name, number, NULL});
}

void pass_fact_text(Pass *pass, const char *name, const char *text)
{
    if (pass->finding && text)
        LIST_PUSH(&pass->out->arena, pass->finding->facts, (Fact){name, 0, pass_keep(pass, text)});
}

void pass_picture(Pass *pass, PictureKind kind, const char *label, int64_t size_bytes)
{
    if (pass->finding)
        pass->finding->picture = (Picture){.kind = kind, .label = pass_keep(pass, label), .size_bytes = size_bytes};
}

void pass_span(Pass *pass, const char *label, int64_t from, int64_t to)
{
    if (pass->finding)
        LIST_PUSH(&pass->out->arena, pass->finding->picture.spans, (Span){pass_keep(pass, label), from, to});
}

void pass_bind_to_architecture(Pass *pass)
{
    if (pass->finding)
        pass->finding->architecture_bound = true;
}

bool pass_is_new(const Pass *pass)
{
    return pass->finding;
}

bool pass_takes_edits(const Pass *pass)
{
    return pass->edited;
}

bool pass_is_faulty(const Pass *pass, const Event *event)
{
    return map_get(&pass->faulty, event);
}

bool pass_has_escape(const Pass *pass, const Event *event)
{
    return pass_is_faulty(pass, event) || pass_has_reported(pass, subject_at(ABOUT_EXTENT, event->site.at, 0));
}
