#include "runtime-verify/extension.h"

#include "report/json.h"
#include "support/file.h"

#include <inttypes.h>
#include <string.h>

static const char script[] =
    "# Calls an extension so as to show the fault %s at line %" PRIu32 ". Run it from the folder of its source.\n"
    "import os\n"
    "import sys\n"
    "from pathlib import Path\n"
    "\n"
    "import torch\n"
    "from torch.utils import cpp_extension\n"
    "\n"
    "root = (Path(__file__).resolve().parent / %s).resolve()\n"
    "build = Path(__file__).resolve().with_suffix(\".build\")\n"
    "build.mkdir(exist_ok=True)\n"
    "source, function = root / %s, %s\n"
    "binding = build / (\"call.cu\" if source.suffix == \".cu\" else \"call.cpp\")\n"
    "binding.write_text(f\"\"\"#undef TORCH_EXTENSION_NAME\n"
    "#define TORCH_EXTENSION_NAME unused\n"
    "#include \"{source}\"\n"
    "#include <torch/csrc/utils/pybind.h>\n"
    "PYBIND11_MODULE(reproducer, m) {{ m.def(\"call\", &{function}); }}\n"
    "\"\"\")\n"
    "flags = [%s]\n"
    "sys.setdlopenflags(os.RTLD_LAZY)  # the source may name functions of files that are not built here\n"
    "extension = cpp_extension.load(\"reproducer\", [str(file) for file in [binding%s]], extra_cflags=flags,\n"
    "                               extra_cuda_cflags=[*flags, \"-lineinfo\", \"--extended-lambda\"%s],\n"
    "                               build_directory=str(build), with_cuda=True)\n"
    "\n"
    "arguments = [\n%s]\n"
    "%s";

static const char plain_call[] = "extension.call(*arguments)\n"
                                 "torch.cuda.synchronize()\n";

static const char compared_calls[] =
    "\n\n"
    "def outcome(order):\n"
    "    copies = [a.clone(memory_format=order) if torch.is_tensor(a) else a for a in arguments]\n"
    "    return extension.call(*copies), copies\n"
    "\n\n"
    "expected = outcome(torch.contiguous_format)\n"
    "torch.testing.assert_close(outcome(torch.contiguous_format), expected, msg=\"two equal calls differ\")\n"
    "torch.testing.assert_close(outcome(torch.preserve_format), expected, msg=\"the result depends on the strides\")\n";

bool finding_is_in_extension(const Finding *finding)
{
    return finding_anchor(finding, "entry").file;
}

// JSON's strings are Python's too.
static const char *quoted(Arena *arena, const char *text)
{
    char *json = json_finish(arena, json_text(arena, text), JSON_ENCODE_ANY);
    json[strlen(json) - 1] = '\0';
    return json;
}

static const char *under_root(Arena *arena, const char *root, const char *path)
{
    const char *inside = path_inside(root, path);
    return inside || !strcmp(root, path) ? quoted(arena, inside ? inside : ".") : NULL;
}

static const char *way_up(Arena *arena, const char *inside)
{
    const char *way = ".";
    for (const char *slash = strchr(inside, '/'); slash; slash = strchr(slash + 1, '/'))
        way = arena_format(arena, "%s/..", way);
    return quoted(arena, way);
}

// PyTorch adds its own folders, the module's name and the optimisation.
static const char *flag_list(Arena *arena, const char *root, Strings flags)
{
    const char *list = "";
    for (size_t i = 0; i < flags.count; i++) {
        const char *flag = flags.items[i], *item = NULL;
        const bool is_path = flag_takes_path(flag);
        const char *value =
            (is_path || !strcmp(flag, "-D") || !strcmp(flag, "-U")) && i + 1 < flags.count ? flags.items[++i] : "";
        if (is_path && under_root(arena, root, value))
            item = arena_format(arena, "\"%s\", str(root / %s)", flag, under_root(arena, root, value));
        else if (!is_path && (*value || !strncmp(flag, "-std=", strlen("-std="))) &&
                 strncmp(value, "TORCH_", strlen("TORCH_")) != 0)
            item = quoted(arena, arena_format(arena, "%s%s", flag, value));
        if (item)
            list = arena_format(arena, "%s%s%s", list, *list ? ", " : "", item);
    }
    return list;
}

static bool registers_functions(Sources *sources, const char *path)
{
    const char *text = sources_file(sources, path)->bytes;
    return strstr(text, "PYBIND11_MODULE") || strstr(text, "TORCH_LIBRARY");
}

// A file that registers functions needs those that define them. Others that register some are other modules.
static const char *other_units(Sources *sources, const char *root, const Subject *subject, const char *file)
{
    const char *list = "", *launching = subject->finding.launch.file;
    const bool stands_alone = !registers_functions(sources, file) && (!launching || !strcmp(launching, file));
    for (size_t i = 0; i < subject->program.units.count && !stands_alone; i++) {
        const char *unit = subject->program.units.items[i].file;
        if (strcmp(unit, file) != 0 && (!registers_functions(sources, unit) || (launching && !strcmp(unit, launching))))
            list = arena_format(sources->arena, "%s, root / %s", list, under_root(sources->arena, root, unit));
    }
    return list;
}

static const char *indented(Arena *arena, const char *lines)
{
    const char *text = "";
    for (const char *end; (end = strchr(lines, '\n')); lines = end + 1)
        text = arena_format(arena, "%s    %.*s\n", text, (int)(end - lines), lines);
    return text;
}

const char *extension_make_reproducer(Sources *sources, const char *root, Subject *subject)
{
    Arena *arena = sources->arena;
    const Finding *finding = &subject->finding;
    const char *file = finding_anchor(finding, "entry").file;
    if (!program_unit(&subject->program, file))
        file = finding->launch.file;
    if (!program_unit(&subject->program, file))
        return "the function that Python calls is not in the bundle";
    const ProgramUnit *launching = program_unit(&subject->program, finding->launch.file);
    const char *flags = flag_list(arena, root, (launching ? launching : program_unit(&subject->program, file))->flags),
               *device_flags = "";
    for (size_t i = 0; i < subject->program.flags.count; i++)
        device_flags = arena_format(arena, "%s, %s", device_flags, quoted(arena, subject->program.flags.items[i]));
    const bool compares = !strcmp(finding_text(finding, "cause"), "strides");
    const char *text =
        arena_format(arena, script, finding->rule, finding->at.line, way_up(arena, path_inside(root, file)),
                     under_root(arena, root, file), quoted(arena, finding_text(finding, "entry")), flags,
                     other_units(sources, root, subject, file), device_flags,
                     indented(arena, finding_text(finding, "pythonArguments")), compares ? compared_calls : plain_call);
    subject->reproducer = arena_format(arena, "%s.%s.%" PRIu32 ".%" PRIu32 ".py", file, finding->rule, finding->at.line,
                                       finding->at.column);
    subject->is_extension = true;
    subject->caveat = finding_number(finding, "argumentsGuessed", 0) ? "the witness leaves some arguments open"
                      : compares                                     ? "only the arguments' order was changed"
                                                                     : NULL;
    sources_add(sources, subject->reproducer, text, strlen(text));
    Strings files = strings_replace(arena, subject->program.files, "", "");
    LIST_PUSH(arena, files, subject->reproducer);
    subject->program.files = files;
    return NULL;
}
