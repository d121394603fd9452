#include "plugin/driver/passes.h"

#include "plugin/driver/architecture_use.h"
#include "plugin/driver/jobs.h"
#include "plugin/driver/reader.h"

#include <clang/Frontend/CompilerInstance.h>

extern "C" {
#include "checks/run.h"
#include "ir/passes.h"
}

using namespace clang;

namespace cuvet
{

static Reading read_pass(const CompilerInvocation &job, bool is_brief, Arena *arena)
{
    ReaderOptions options;
    options.skips_bodies = options.keeps_asserts = true;
    options.skips_device_templates = is_brief;
    return read_until_settled(job, read_file(job, options, arena), arena);
}

// The compile's own AST will do, unless it is of preprocessed text or lacks an assert that the host pass will not
// bring.
static Reading read_device_pass(const DeviceJob &job, Arena *arena)
{
    if (job.original)
        if (Reading again = read_pass(*job.original, false, arena); again.unit && !again.error_count)
            return again;
    Reading own;
    own.unit = ModuleLowering(job.compiler.getSema(), arena, {checks_have_model, {}, false}).lower();
    own.architecture_use = architecture_use_of(job.compiler);
    if (job.original || !job.asserts.has_one_in(own.unit->module, own.architecture_use == ArchitectureUse::ANYWHERE))
        return own;
    Reading again = read_pass(job.compiler.getInvocation(), false, arena);
    return again.unit && !again.error_count ? again : own;
}

const IrUnit *lower_as_built(const DeviceJob &job, Arena *arena)
{
    const Reading device = read_device_pass(job, arena);
    if (device.architecture_use != ArchitectureUse::ANYWHERE)
        return device.unit;
    const auto invocation = host_job(job.original ? *job.original : job.compiler.getInvocation());
    Reading host = read_pass(*invocation, true, arena);
    const IrUnit *joined = host.unit && !host.error_count ? ir_join_passes(arena, device.unit, host.unit) : nullptr;
    if (joined && !ir_lacks_a_kernel(joined))
        return joined;
    host = read_pass(*invocation, false, arena);
    if (host.unit && !host.error_count)
        return ir_join_passes(arena, device.unit, host.unit);
    auto *partial = static_cast<IrUnit *>(arena_copy(arena, device.unit, sizeof(IrUnit)));
    Range whole_file{};
    whole_file.file = partial->module.file;
    const char *cause = host.unit ? host.first_error.c_str() : "it could not be parsed";
    LIST_PUSH(arena, partial->omissions, IrOmission{"the host pass", whole_file, arena_string(arena, cause)});
    return partial;
}

} // namespace cuvet
