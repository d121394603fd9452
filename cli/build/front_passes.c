// Decides which passes each file needs beyond those that were planned, and joins their IR.
#include "cli/build/front_run.h"
#include "ir/passes.h"

#include <stdlib.h>
#include <string.h>

// Without it, the branches for older devices would be seen by no one, though a plain `nvcc FILE` builds them.
static void add_default_architecture(FrontRun *run, Units *units)
{
    const size_t planned = units->count;
    for (size_t i = 0; i < planned; i++) {
        Unit *unit = &units->items[i];
        if (!unit->asks_for_architecture || !unit->pass.is_assumed)
            continue;
        unit->pass.is_assumed = false;
        Unit added = unit_to_lower(unit);
        added.architecture = NVCC_ARCHITECTURE;
        LIST_PUSH(run->arena, *units, added);
    }
    if (units->count > planned)
        front_run_units(run, units->items + planned, units->count - planned);
}

// NULL when either is damaged, or when a brief host pass will not do.
static const char *join_texts(Arena *arena, const Unit *device, const Unit *host, size_t *size_bytes)
{
    Arena scratch = {0};
    Error error;
    const IrUnit *device_ir = ir_parse(&scratch, device->ir, device->ir_bytes, &error);
    const IrUnit *host_ir = ir_parse(&scratch, host->ir, host->ir_bytes, &error);
    char *bytes = NULL;
    const IrUnit *joined = device_ir && host_ir ? ir_join_passes(&scratch, device_ir, host_ir) : NULL;
    FILE *stream =
        joined && !(host->pass.is_brief && ir_lacks_a_kernel(joined)) ? open_memstream(&bytes, size_bytes) : NULL;
    if (stream)
        ir_print(stream, joined);
    const char *text = stream && fclose(stream) == 0 ? arena_string(arena, bytes) : NULL;
    free(bytes);
    arena_release(&scratch);
    return text;
}

// Returns whether the unit's IR is now that of both passes.
static bool join(FrontRun *run, Unit *device, const Unit *host)
{
    Digest digest = device->digest;
    digest_add(&digest, &host->digest, sizeof host->digest);
    Digest key = digest;
    digest_add_text(&key, "both passes");
    size_t size_bytes;
    Arena scratch = {0};
    const char *text = cache_get(run->options->cache, &scratch, key, &size_bytes);
    if (!text) {
        text = join_texts(&scratch, device, host, &size_bytes);
        spool_evict(run->options->spool, device->ir);
        spool_evict(run->options->spool, host->ir);
        if (text)
            cache_put(run->options->cache, key, text, size_bytes);
    }
    if (text) {
        device->ir = spool_keep(run->options->spool, text, size_bytes);
        device->ir_bytes = size_bytes;
        device->digest = digest;
    }
    arena_release(&scratch);
    return text;
}

// Returns false, with the unit as it was, when it needs a whole host pass.
static bool complete(FrontRun *run, Unit *device, const Unit *host)
{
    const bool is_joined = host->ir && join(run, device, host);
    if (host->ir && !is_joined && host->pass.is_brief)
        return false;
    if (host->problem && !device->problem) {
        device->problem = arena_format(run->arena, "in the host pass: %s", host->problem);
        device->output = host->output;
    }
    if (!is_joined && !device->problem)
        device->problem = "the IR of its host and device passes cannot be joined";
    return true;
}

typedef LIST(Unit *) Devices;

// One host pass serves all of a file's architectures. Returns the units that are still not complete.
static Devices add_host_passes(FrontRun *run, Devices devices, bool is_brief)
{
    Units hosts = {0};
    size_t *host_of = ARENA_ARRAY(run->arena, size_t, devices.count);
    for (size_t i = 0; i < devices.count; i++) {
        const Unit *unit = devices.items[i];
        while (host_of[i] < hosts.count && !units_differ_only_in_architecture(&hosts.items[host_of[i]], unit))
            host_of[i]++;
        if (host_of[i] == hosts.count) {
            LIST_PUSH(run->arena, hosts, unit_to_lower(unit));
            hosts.items[host_of[i]].pass.is_host = true;
            hosts.items[host_of[i]].pass.is_brief = is_brief;
        }
    }
    Devices left = {0};
    if (!hosts.count)
        return left;
    front_run_units(run, hosts.items, hosts.count);
    for (size_t i = 0; i < devices.count; i++)
        if (!complete(run, devices.items[i], &hosts.items[host_of[i]]))
            LIST_PUSH(run->arena, left, devices.items[i]);
    return left;
}

Unit unit_to_lower(const Unit *unit)
{
    return (Unit){.file = unit->file,
                  .directory = unit->directory,
                  .target = unit->target,
                  .architecture = unit->architecture,
                  .pass = unit->pass,
                  .language = unit->language,
                  .nvcc = unit->nvcc,
                  .toolkit = unit->toolkit,
                  .flags = {unit->flags.items, unit->flags.count, unit->flags.count}};
}

void front_lower(Arena *arena, Units *units, const FrontOptions *options)
{
    FrontRun run = front_run_start(arena, options);
    front_run_units(&run, units->items, units->count);
    add_default_architecture(&run, units);
    Devices devices = {0};
    for (size_t i = 0; i < units->count; i++)
        if (units->items[i].is_two_sided)
            LIST_PUSH(arena, devices, &units->items[i]);
    // Instantiating device templates is most of a parse, and the device pass has nearly always done it.
    add_host_passes(&run, add_host_passes(&run, devices, true), false);
    front_run_end(&run);
}
