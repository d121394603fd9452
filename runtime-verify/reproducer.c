#include "runtime-verify/reproducer.h"

#include "ir/gpu.h"
#include "runtime-verify/probe.h"
#include "support/file.h"

#include <inttypes.h>
#include <string.h>

// For a buffer whose size the witness leaves open.
enum { OPEN_BUFFER_BYTES = 64 << 20 };

typedef struct {
    Arena *arena;
    const char *text;
    uint32_t lines;
} Writer;

__attribute__((format(printf, 2, 3))) static void line(Writer *writer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    writer->text = arena_format(writer->arena, "%s%s\n", writer->text, arena_vformat(writer->arena, format, arguments));
    va_end(arguments);
    writer->lines++;
}

// The argument as the launch gives it.
static const char *write_argument(Writer *writer, const KernelArgument *argument, size_t index, Subject *subject)
{
    const char *name = arena_format(writer->arena, "%s_%zu", argument->name ? argument->name : "argument", index);
    int64_t size_bytes = argument->value < 0 ? OPEN_BUFFER_BYTES : argument->value;
    switch (argument->kind) {
    case ARGUMENT_INTEGER:
        return arena_format(writer->arena, "(%s)%" PRId64, argument->type, argument->value);
    case ARGUMENT_OTHER:
        subject->caveat = "the reproducer passes zero for an argument that the witness does not give";
        return arena_format(writer->arena, "std::remove_cv<%s>::type()", argument->type);
    case ARGUMENT_HOST_BUFFER:
        line(writer, "    char *%s = (char *)calloc(%" PRId64 ", 1);", name, size_bytes);
        break;
    case ARGUMENT_BUFFER:
        line(writer, "    char *%s = nullptr;", name);
        line(writer, "    if (cudaMalloc(&%s, %" PRId64 ") || cudaMemset(%s, 0, %" PRId64 "))", name, size_bytes, name,
             size_bytes);
        line(writer, "        return 2;");
        break;
    }
    if (!argument->offset_bytes)
        return arena_format(writer->arena, "(%s)%s", argument->type, name);
    return arena_format(writer->arena, "(%s)(%s + %" PRId64 ")", argument->type, name, argument->offset_bytes);
}

static void write_opt_in(Writer *writer, const Finding *finding)
{
    const Gpu *gpu = finding->architecture ? gpu_find(finding->architecture) : NULL;
    int64_t bytes = finding->launch.shared_bytes;
    if (!strcmp(finding->rule, "dynamic-shared-limit"))
        bytes = finding_number(finding, "limitBytes", 0) - finding_number(finding, "staticBytes", 0);
    if (gpu && bytes > gpu->shared_bytes)
        line(writer, "    cudaFuncSetAttribute(%s, cudaFuncAttributeMaxDynamicSharedMemorySize, %" PRId64 ");",
             finding->launch.kernel, bytes);
}

// Gives the launch's range, less its file.
static Range write_main(Writer *writer, Subject *subject)
{
    const Finding *finding = &subject->finding;
    const WitnessLaunch *launch = &finding->launch;
    line(writer, "int main()");
    line(writer, "{");
    if (!strcmp(finding_text(finding, "cause"), "exceeded"))
        line(writer, "    cudaDeviceSetLimit(cudaLimitMallocHeapSize, %" PRId64 ");",
             finding_number(finding, "limitBytes", GPU_DEFAULT_HEAP_BYTES));
    const char *arguments = "";
    for (size_t i = 0; i < launch->arguments.count; i++)
        arguments = arena_format(writer->arena, "%s%s%s", arguments, i ? ", " : "",
                                 write_argument(writer, &launch->arguments.items[i], i, subject));
    write_opt_in(writer, finding);
    line(writer, "    const dim3 grid_shape(%" PRId64 ", %" PRId64 ", %" PRId64 ");", launch->grid[0], launch->grid[1],
         launch->grid[2]);
    line(writer, "    const dim3 block_shape(%" PRId64 ", %" PRId64 ", %" PRId64 ");", launch->block[0],
         launch->block[1], launch->block[2]);
    const char *call = arena_format(writer->arena, "    %s<<<grid_shape, block_shape, %" PRId64 ">>>(%s)",
                                    launch->kernel, launch->shared_bytes, arguments);
    line(writer, "%s;", call);
    Range at = {
        .line = writer->lines, .column = 1, .end_line = writer->lines, .end_column = (uint32_t)strlen(call) + 1};
    line(writer, "    cudaError_t status = cudaGetLastError();");
    line(writer, "    if (status == cudaSuccess)");
    line(writer, "        status = cudaDeviceSynchronize();");
    line(writer, "    puts(cudaGetErrorString(status));");
    line(writer, "    return status != cudaSuccess;");
    line(writer, "}");
    return at;
}

const char *reproducer_make(Sources *sources, Subject *subject)
{
    Arena *arena = sources->arena;
    Finding *finding = &subject->finding;
    const char *file = finding->launch.file;
    if (!finding->launch.kernel || !sources_file(sources, file) || method_find(finding->rule)->needs_the_host)
        return "no path from main leads here, and a reproducer can only launch a kernel";
    Writer writer = {arena, "", 0};
    line(&writer, "// Launches a kernel so as to show the fault %s at %s:%" PRIu32 ".", finding->rule,
         path_name(finding->at.file), finding->at.line);
    line(&writer, "// Build it with nvcc, beside the file that it includes.");
    static const char *const headers[] = {"cstdio", "cstdlib", "type_traits"};
    for (size_t i = 0; i < COUNT(headers); i++)
        line(&writer, "#include <%s>", headers[i]);
    line(&writer, "#define main unused_main");
    line(&writer, "#include \"%s\"", path_name(file));
    line(&writer, "#undef main");
    line(&writer, "%s", "");
    Range launch = write_main(&writer, subject);
    launch.file = subject->reproducer = arena_format(arena, "%s.%s.%" PRIu32 ".%" PRIu32 ".cu", file, finding->rule,
                                                     finding->at.line, finding->at.column);
    sources_add(sources, launch.file, writer.text, strlen(writer.text));

    Finding original = *finding;
    memset(&finding->anchors, 0, sizeof finding->anchors);
    LIST_PUSH(arena, finding->anchors, (Anchor){"launch", launch});
    for (size_t i = 0; i < original.anchors.count; i++)
        LIST_PUSH(arena, finding->anchors, original.anchors.items[i]);
    subject->program.units = (Strings){0};
    LIST_PUSH(arena, subject->program.units, launch.file);
    subject->program.files = strings_replace(arena, subject->program.files, file, launch.file);
    LIST_PUSH(arena, subject->program.files, file);
    return NULL;
}
