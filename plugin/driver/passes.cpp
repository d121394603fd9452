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

static Reading read_pass(const CompilerInvocation &job, Arena *arena)
{
    ReaderOptions options;
    options.skips_bodies = options.keeps_asserts = true;
    return read_until_settled(job, read_file(job, options, arena), arena);
}

const IrUnit *lower_as_built(const DeviceJob &job, Arena *arena)
{
    const CompilerInvocation &invocation = job.original ? *job.original : job.compiler.getInvocation();
    Reading device = job.original || job.has_switched_off_asserts ? read_pass(invocation, arena) : Reading{};
    if (!device.unit || device.error_count) {
        device.unit = ModuleLowering(job.compiler.getSema(), arena, {checks_have_model, {}, false}).lower();
        device.architecture_use = architecture_use_of(job.compiler);
    }
    if (device.architecture_use != ArchitectureUse::ANYWHERE)
        return device.unit;
    const Reading host = read_pass(*host_job(invocation), arena);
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
