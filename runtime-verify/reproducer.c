#include "runtime-verify/reproducer.h"

#include "ir/gpu.h"
#include "runtime-verify/probe.h"
#include "support/file.h"

#include <inttypes.h>
#include <string.h>

// What the statements of checks/runner/reproduction.c call. It comes before the user's file, and so before its macros.
static const char helpers[] =
    "#include <cstdio>\n"
    "#include <cstdlib>\n"
    "#include <cstring>\n"
    "#include <stdint.h>\n"
    "#include <vector>\n"
    "\n"
    "namespace witness\n"
    "{\n"
    "const size_t open_bytes = 64 << 20; // for a buffer whose size the witness leaves open\n"
    "static void need(cudaError_t status) { if (status) puts(cudaGetErrorString(status)), exit(2); }\n"
    "static char *zeroed(char *at, size_t bytes) { if (bytes) need(cudaMemset(at, 0, bytes)); return at; }\n"
    "static char *host_buffer(size_t bytes = open_bytes) { return (char *)calloc(bytes, 1); }\n"
    "static char *device_buffer(size_t bytes = open_bytes)\n"
    "{ char *at = 0; need(cudaMalloc(&at, bytes)); return zeroed(at, bytes); }\n"
    "static char *managed_buffer(size_t bytes = open_bytes)\n"
    "{ char *at = 0; need(cudaMallocManaged(&at, bytes)); return zeroed(at, bytes); }\n"
    "static char *pinned_buffer(size_t bytes = open_bytes)\n"
    "{ char *at = 0; need(cudaMallocHost(&at, bytes)); return zeroed(at, bytes); }\n"
    "template <class T> char *symbol(const T &variable)\n"
    "{ void *at = 0; need(cudaGetSymbolAddress(&at, (const void *)&variable)); return (char *)at; }\n"
    "template <class T> void fill(char *at, size_t bytes, T value)\n"
    "{ need(cudaMemcpy(at, std::vector<T>(bytes / sizeof(T) + 1, value).data(), bytes, cudaMemcpyDefault)); }\n"
    "template <class T> void put(char *at, T value) { fill(at, sizeof value, value); }\n"
    "template <class T> T &as(char *at) { return *(T *)at; }\n"
    "static int finish()\n"
    "{\n"
    "    cudaError_t status = cudaGetLastError();\n"
    "    status = status ? status : cudaDeviceSynchronize();\n"
    "    puts(cudaGetErrorString(status));\n"
    "    return status != cudaSuccess;\n"
    "}\n"
    "} // namespace witness\n";

typedef struct {
    Arena *arena;
    const char *text;
} Writer;

__attribute__((format(printf, 2, 3))) static void line(Writer *writer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    writer->text = arena_format(writer->arena, "%s%s\n", writer->text, arena_vformat(writer->arena, format, arguments));
    va_end(arguments);
}

static void write_setup(Writer *writer, const Finding *finding)
{
    for (const char *text = finding_text(finding, "setup"), *end; (end = strchr(text, '\n')); text = end + 1)
        line(writer, "    %.*s", (int)(end - text), text);
}

// Ends `main` with the call, and gives its range, less the file.
static Range write_call(Writer *writer, const char *call)
{
    Range at = {.line = 1, .column = 5, .end_column = 5 + (uint32_t)strlen(call)};
    for (const char *text = writer->text; *text; text++)
        at.line += *text == '\n';
    at.end_line = at.line;
    line(writer, "    %s;\n    return witness::finish();\n}", call);
    return at;
}

// Declares argument_N, and gives the argument as the launch passes it.
static const char *write_argument(Writer *writer, const KernelArgument *argument, size_t index)
{
    Arena *arena = writer->arena;
    const char *name = argument->name ? argument->name : "";
    if (argument->kind == ARGUMENT_INTEGER)
        return arena_format(arena, "/* %s */ (%s)%" PRId64, name, argument->type, argument->value);
    if (argument->kind == ARGUMENT_OTHER) {
        line(writer, "    alignas(128) static char argument_%zu[sizeof(%s)]; // %s", index, argument->type, name);
        return arena_format(arena, "witness::as<%s>(argument_%zu)", argument->type, index);
    }
    line(writer, "    char *argument_%zu = witness::%s_buffer(%s); // %s", index,
         argument->kind == ARGUMENT_HOST_BUFFER ? "host" : "device",
         argument->value < 0 ? "" : arena_format(arena, "%" PRId64, argument->value), name);
    if (!argument->offset_bytes)
        return arena_format(arena, "(%s)argument_%zu", argument->type, index);
    return arena_format(arena, "(%s)(argument_%zu + %" PRId64 ")", argument->type, index, argument->offset_bytes);
}

static void write_limits(Writer *writer, const Finding *finding)
{
    if (!strcmp(finding_text(finding, "cause"), "exceeded"))
        line(writer, "    cudaDeviceSetLimit(cudaLimitMallocHeapSize, %" PRId64 ");",
             finding_number(finding, "limitBytes", GPU_DEFAULT_HEAP_BYTES));
    const Gpu *gpu = finding->architecture ? gpu_find(finding->architecture) : NULL;
    int64_t bytes = finding->launch.shared_bytes;
    if (!strcmp(finding->rule, "dynamic-shared-limit"))
        bytes = finding_number(finding, "limitBytes", 0) - finding_number(finding, "staticBytes", 0);
    if (gpu && bytes > gpu->shared_bytes)
        line(writer, "    cudaFuncSetAttribute(%s, cudaFuncAttributeMaxDynamicSharedMemorySize, %" PRId64 ");",
             finding->launch.kernel, bytes);
}

static const char *shape_text(Arena *arena, const int64_t sizes[3])
{
    return arena_format(arena, "dim3(%" PRId64 ", %" PRId64 ", %" PRId64 ")", sizes[0], sizes[1], sizes[2]);
}

static Range write_launch(Writer *writer, const Finding *finding)
{
    Arena *arena = writer->arena;
    const WitnessLaunch *launch = &finding->launch;
    line(writer, "#define main unused_main\n#include \"%s\"\n#undef main\n\nint main()\n{", path_name(launch->file));
    write_limits(writer, finding);
    const char *arguments = "";
    for (size_t i = 0; i < launch->arguments.count; i++)
        arguments = arena_format(arena, "%s%s%s", arguments, i ? ", " : "",
                                 write_argument(writer, &launch->arguments.items[i], i));
    write_setup(writer, finding);
    return write_call(writer, arena_format(arena, "%s<<<%s, %s, %" PRId64 ">>>(%s)", launch->kernel,
                                           shape_text(arena, launch->grid), shape_text(arena, launch->block),
                                           launch->shared_bytes, arguments));
}

static Range write_copy(Writer *writer, const Finding *finding)
{
    line(writer, "int main()\n{");
    write_setup(writer, finding);
    return write_call(writer, finding_text(finding, "copy"));
}

static bool is_whole(const Finding *finding)
{
    bool has_only_numbers_and_buffers = true;
    for (size_t i = 0; i < finding->launch.arguments.count; i++)
        has_only_numbers_and_buffers &= finding->launch.arguments.items[i].kind != ARGUMENT_OTHER;
    return finding_number(finding, "setupIsWhole", has_only_numbers_and_buffers);
}

// The rule under which one launch or copy shows the finding; NULL when it takes more of the host's history. A buffer
// that a wrong `sizeof` made too small is overrun like any other.
static const char *rule_shown(const Finding *finding, bool is_copy)
{
    if (!strcmp(finding->rule, "sizeof-misuse") && !strcmp(finding_text(finding, "operation"), "allocation"))
        return is_copy ? "copy-bounds" : "global-bounds";
    if (is_copy)
        return strings_hold(STRINGS("copy-bounds", "memory-space", "sizeof-misuse"), finding->rule) ? finding->rule
                                                                                                    : NULL;
    // A null that only stands for an unknown pointer would look like the fault.
    if (!strcmp(finding->rule, "null-pointer"))
        return finding_number(finding, "setupIsWhole", 0) ? finding->rule : NULL;
    const bool is_on_host = !strcmp(finding->rule, "uninit-index") &&
                            (!finding_anchor(finding, "access").file || finding_number(finding, "hostVariable", 0));
    return method_for(finding)->needs_the_host || is_on_host ? NULL : finding->rule;
}

// Without the host's code, the other units matter only for the device functions that they define.
static ProgramUnits units_beside(Arena *arena, const Program *program, const char *file, const char *reproducer)
{
    const ProgramUnit *own = program_unit_with(program, file);
    ProgramUnits units = {0};
    ProgramUnit first = {.file = reproducer};
    for (size_t i = 0; i < own->flags.count; i++)
        LIST_PUSH(arena, first.flags, i && !strcmp(own->flags.items[i - 1], "-x") ? "cu" : own->flags.items[i]);
    LIST_PUSH(arena, units, first);
    for (size_t i = 0; program_links_device_code(program) && i < program->units.count; i++) {
        ProgramUnit other = program->units.items[i];
        if (&program->units.items[i] == own || !strings_hold(other.flags, "-rdc=true"))
            continue;
        if (!i) {
            other.flags = strings_replace(arena, other.flags, "", "");
            LIST_PUSH(arena, other.flags, "-Dmain=unused_main");
        }
        LIST_PUSH(arena, units, other);
    }
    return units;
}

const char *reproducer_make(Sources *sources, Subject *subject)
{
    Arena *arena = sources->arena;
    Finding *finding = &subject->finding;
    const Finding original = *finding;
    const bool is_copy = *finding_text(finding, "copy");
    const char *file = is_copy ? finding->at.file : finding->launch.file, *rule = rule_shown(finding, is_copy);
    if (!rule || (!is_copy && !finding->launch.kernel) || !program_unit_with(&subject->program, file))
        return "no program with a main leads here, and no single launch or copy shows the fault";
    Writer writer = {arena, ""};
    line(&writer, "// Makes one %s as the witness does, so as to show the fault %s at %s:%" PRIu32 ".",
         is_copy ? "copy" : "launch", finding->rule, path_name(finding->at.file), finding->at.line);
    line(&writer, "// Build it with nvcc%s.\n%s", is_copy ? "" : ", beside the file that it includes", helpers);
    Range call = is_copy ? write_copy(&writer, finding) : write_launch(&writer, finding);
    // Two findings may share a place, but then they differ in their witnesses.
    call.file = arena_format(arena, "%s.%s.%" PRIu32 ".%" PRIu32 ".cu", file, finding->rule, finding->at.line,
                             finding->at.column);
    for (int count = 2; sources_file(sources, call.file); count++)
        call.file = arena_format(arena, "%s.%s.%" PRIu32 ".%" PRIu32 "-%d.cu", file, finding->rule, finding->at.line,
                                 finding->at.column, count);
    sources_add(sources, call.file, writer.text, strlen(writer.text));

    finding->rule = rule;
    memset(&finding->anchors, 0, sizeof finding->anchors);
    LIST_PUSH(arena, finding->anchors, (Anchor){is_copy ? "call" : "launch", call});
    for (size_t i = 0; !is_copy && i < original.anchors.count; i++)
        LIST_PUSH(arena, finding->anchors, original.anchors.items[i]);
    subject->reproducer = call.file;
    subject->caveat = is_whole(finding) ? NULL : "the witness leaves some of the arguments open";
    subject->program.units = units_beside(arena, &subject->program, file, call.file);
    subject->program.units.count = is_copy ? 1 : subject->program.units.count;
    subject->program.files = is_copy ? (Strings){0} : strings_replace(arena, subject->program.files, "", "");
    LIST_PUSH(arena, subject->program.files, call.file);
    return NULL;
}
