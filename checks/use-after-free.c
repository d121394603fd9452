#include "checks/check.h"

static void on_use(Pass *pass, const Event *event)
{
    const Region *region = &event->region;
    const Object *object = region->object;
    // The host's own memory matters only where CUDA uses it.
    if (!object || (object->space == SPACE_HOST && !event->on_device && event->side == SIDE_HOST))
        return;
    const Witness *witness = pass_witness(pass, event, region->freed, FAULT_LIFETIME);
    if (!witness)
        return;
    const char *name = object->name ? object->name : region_name(pass, region);
    const Subject subject = subject_of(ABOUT_LIFETIME, object);
    // When the host freed it, the mistake is to launch with it.
    if (object->space == SPACE_LOCAL)
        pass_report(pass, event, witness, event->site.at, subject,
                    "%s %s '%s', a local of a function that has returned", describe_thread(pass, witness, event),
                    describe_verb(event), name);
    else if (event->on_device && object->space != SPACE_HEAP && event->launch->site.node)
        pass_report(pass, event, witness, event->launch->site.at, subject, "'%s' %s '%s', which has been freed",
                    event->launch->kernel->name, describe_verb(event), name);
    else if (event->kind == EVENT_RELEASE)
        pass_report(pass, event, witness, event->site.at, subject, "'%s' is freed a second time", name);
    else
        pass_report(pass, event, witness, event->site.at, subject, "%s %s '%s', which has been freed",
                    event->api ? event->api : describe_thread(pass, witness, event), describe_verb(event), name);
    explain_object(pass, object);
    if (object->released.call && object->released.call->caller && !object->released.call->function->is_kernel)
        pass_note(pass, object->released.call->at, "'%s' is called here", object->released.call->function->name);
    pass_note(pass, object->released.at,
              object->space == SPACE_LOCAL ? "its life ends with this call" : "it is freed here");
    explain_way(pass, event);
    explain_anchors(pass, event);
    pass_note(pass, event->site.at, "%s %s it here", describe_thread(pass, witness, event), describe_verb(event));
    pass_anchor(pass, "release", node_range(object->released.node));
    pass_fact_text(pass, "object", name);
    pass_fact_text(pass, "space", space_name(object->space));
    pass_fact_text(pass, "side", event->on_device ? "device" : "host");
    pass_advise(pass,
                object->space == SPACE_LOCAL
                    ? "let the caller hold the variable, and pass its address in"
                    : "free it once, after its last use; a class that frees it in its destructor must not be copied");
}

// The host frees a buffer that a stream still uses, where the free does not wait.
static void check_pending_work(Pass *pass, const Event *release)
{
    const Hazards *hazards = pass_hazards(pass);
    for (const Hazard *hazard = hazards->all.items; hazard < hazards->all.items + hazards->all.count; hazard++) {
        const Event *use = hazard->earlier.use, *work = hazard->earlier.step->event;
        HazardQuestion question;
        const Witness *witness = hazard->later.use == release && (use->reads || use->writes)
                                     ? pass_hazard_witness(pass, hazard, &question)
                                     : NULL;
        if (!witness)
            continue;
        const Object *object = release->region.object;
        const char *name = object->name ? object->name : region_name(pass, &use->region);
        pass_report(pass, work, witness, work->site.at, subject_of(ABOUT_LIFETIME, object),
                    "%s %s '%s', which %s frees without waiting for it",
                    use->on_device ? pass_format(pass, "'%s'", use->launch->kernel->name) : use->api,
                    describe_verb(use), name, release->api);
        explain_object(pass, object);
        explain_way(pass, use);
        explain_hazard_anchors(pass, hazard);
        pass_note(pass, release->site.at, "it is freed here, while that work may still be queued");
        pass_anchor(pass, "release", node_range(release->site.node));
        pass_fact_text(pass, "object", name);
        pass_fact_text(pass, "space", space_name(object->space));
        pass_fact_text(pass, "side", use->on_device ? "device" : "host");
        pass_advise(pass, "wait for the stream before the free, or free it on that stream with cudaFreeAsync");
        return;
    }
}

static void on_release(Pass *pass, const Event *event)
{
    on_use(pass, event);
    if (!event->on_device && !event->order && !term_is_true(event->region.unregistered) && !pass_is_faulty(pass, event))
        check_pending_work(pass, event);
}

const Check check_use_after_free = {
    .rule = {.id = "use-after-free",
             .summary = "A freed buffer is used, or freed again.",
             .help =
                 "After cudaFree the address may fault, or belong to a later allocation. Common causes are a free "
                 "inside a loop, "
                 "and a copy of an object whose destructor frees the buffer. Free the buffer once, after its last use.",
             .cwe = 416},
    .on_access = on_use,
    .on_transfer = on_use,
    .on_release = on_release,
};
