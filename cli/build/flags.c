#include "cli/build/flags.h"

#include "support/file.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NESTING = 8 };

#define DEBUG_MACRO "-D__CUDACC_DEBUG__"

typedef enum { BARE, VALUE, JOINED } Form; // `-x`; `-x v` or `-x=v`; `-x v`, `-x=v` or `-xv`

typedef enum {
    DROP,
    KEEP,
    PATH,   // `result` with the value made absolute
    HEADER, // the same if the file is there, since it may be on the include path
    MACRO,  // `result` joined to the value
    DEFINE, // a switch that stands for the flag `result`
    STANDARD,
    LANGUAGE,
    ARCHITECTURE,
    CODE,
    GENCODE,
    OFFLOAD,
    RELOCATABLE,
    DEVICE_DEBUG,
    DEBUG_OPTIMISATION,
    STREAM,
    HOST_FLAGS,
    OPTIONS_FILE,
    CLANG_FLAG,
    OUTPUT,
    TOOLKIT,
    COMPILE, // and the flag `result`, if there is one
    INTERNAL,
} Action;

typedef struct {
    const char *names; // separated by spaces; a BARE one is a pattern
    Form form;
    Action action;
    const char *result;
} Flag;

// The first row that matches counts, so a name that starts with another comes before it.
static const Flag known_flags[] = {
    {"-Xclang", VALUE, CLANG_FLAG, NULL},
    {"-include-pch -Xptxas --ptxas-options -Xlinker --linker-options -Xnvlink --nvlink-options -Xcudafe -Xfatbin "
     "-Xarchive --archive-options -Xcicc -Xcuda-ptxas -Xcuda-fatbinary -Xassembler -Xpreprocessor -mllvm -ccbin "
     "--compiler-bindir -MF -MT -MQ --dependency-output --dependency-target-name -odir --output-directory -keep-dir "
     "--keep-dir -maxrregcount --maxrregcount -cudart --cudart -cudadevrt --cudadevrt -t --threads -Werror --Werror "
     "-diag-suppress --diag-suppress -diag-warn --diag-warn -diag-error --diag-error -ftz --ftz -prec-div --prec-div "
     "-prec-sqrt --prec-sqrt -fmad --fmad -compress-mode --compress-mode "
     "-split-compile --split-compile --optimize --machine --library --library-path -time --time "
     "-static-global-template-stub --static-global-template-stub -device-entity-has-hidden-visibility "
     "--device-entity-has-hidden-visibility -opt-info --optimization-info --param",
     VALUE, DROP, NULL},
    {"--cuda-path", VALUE, TOOLKIT, NULL},
    {"-isystem --system-include", JOINED, PATH, "-isystem"},
    {"-iquote", JOINED, PATH, "-iquote"},
    {"-idirafter", JOINED, PATH, "-idirafter"},
    {"-isysroot --sysroot", VALUE, PATH, "--sysroot"},
    {"-include --pre-include", JOINED, HEADER, "-include"},
    {"-imacros", JOINED, HEADER, "-imacros"},
    {"-I --include-path", JOINED, PATH, "-I"},
    {"-D --define-macro", JOINED, MACRO, "-D"},
    {"-U --undefine-macro", JOINED, MACRO, "-U"},
    {"-std --std", VALUE, STANDARD, NULL},
    {"-x --x", JOINED, LANGUAGE, NULL},
    {"-arch --gpu-architecture", VALUE, ARCHITECTURE, NULL},
    {"-code --gpu-code", VALUE, CODE, NULL},
    {"-gencode --generate-code", VALUE, GENCODE, NULL},
    {"--cuda-gpu-arch --offload-arch", VALUE, OFFLOAD, NULL},
    {"-rdc --relocatable-device-code", VALUE, RELOCATABLE, FLAG_RELOCATABLE},
    {"-G --device-debug", BARE, DEVICE_DEBUG, NULL},
    {"-dopt --dopt", VALUE, DEBUG_OPTIMISATION, NULL},
    {"-ewp --extensible-whole-program", BARE, DEFINE, "-D__CUDACC_EWP__"},
    {"-dc --device-c", BARE, COMPILE, FLAG_RELOCATABLE},
    {"-default-stream --default-stream -fgpu-default-stream", VALUE, STREAM, NULL},
    {"-Xcompiler --compiler-options", VALUE, HOST_FLAGS, NULL},
    {"-optf --options-file", VALUE, OPTIONS_FILE, NULL},
    {"-o --output-file", VALUE, OUTPUT, NULL},
    {"-c --compile -dw --device-w -S -ptx --ptx -cubin --cubin -fatbin --fatbin", BARE, COMPILE, NULL},
    {"-E --preprocess -cc1 -cc1as", BARE, INTERNAL, NULL},
    {"-extended-lambda --extended-lambda -expt-extended-lambda --expt-extended-lambda", BARE, DEFINE,
     "-D__CUDACC_EXTENDED_LAMBDA__"},
    {"-expt-relaxed-constexpr --expt-relaxed-constexpr", BARE, DEFINE, "-D__CUDACC_RELAXED_CONSTEXPR__"},
    // The directives are passed over, which leaves the program that one thread would run.
    {"-fopenmp -fopenmp=*", BARE, DEFINE, "-D_OPENMP=201511"},
    {"-f*signed-char -fshort-enums -fshort-wchar -fpack-struct* -f*char8_t -fms-extensions -fno-exceptions -fno-rtti "
     "-fno-operator-names -fconstexpr-depth=* -fconstexpr-steps=* -ftemplate-depth=* -fbracket-depth=* -nostdinc* "
     "-fgpu-rdc -stdlib=* --gcc-toolchain=* --gcc-install-dir=*",
     BARE, KEEP, NULL},
    {"-O* -g* -W* -w -l* -L* -M* -m* -v -pipe -pthread -pedantic* -shared -static* -f* -*use_fast_math "
     "--debug --generate-line-info --verbose --keep -keep --expt-* -expt-* -*forward-unknown-* "
     "-*allow-unsupported-compiler -*src-in-ptx --source-in-ptx -*restrict -*res*-usage -*extra-device-vectorization "
     "-dlto --dlink-time-opt --Wno-* --cuda-*-only -*no-host-device-* -*display-error-number",
     BARE, DROP, NULL},
};

Words flags_split(Arena *arena, const char *command)
{
    Words words = {0};
    char *out = arena_alloc(arena, strlen(command) + 1);
    for (const char *c = command; *(c += strspn(c, " \t\r\n"));) {
        LIST_PUSH(arena, words, out);
        for (char quote = 0; *c && (quote || !strchr(" \t\r\n", *c)); c++) {
            if (*c == '\\' && c[1] && (!quote || (quote == '"' && strchr("\"\\$`", c[1]))))
                *out++ = *++c;
            else if (*c == quote)
                quote = 0;
            else if (!quote && (*c == '"' || *c == '\''))
                quote = *c;
            else
                *out++ = *c;
        }
        out++;
    }
    return words;
}

// A comma inside quotes or brackets, or after a backslash, is part of an item.
static Words split_list(Arena *arena, const char *list)
{
    Words items = {0};
    char *out = arena_alloc(arena, strlen(list) + 1);
    LIST_PUSH(arena, items, out);
    int depth = 0;
    bool is_quoted = false;
    for (const char *c = list; *c; c++) {
        is_quoted ^= *c == '"';
        depth += (*c == '(') - (*c == ')');
        if (*c == '\\' && c[1] == ',')
            *out++ = *++c;
        else if (*c == ',' && !is_quoted && !depth)
            LIST_PUSH(arena, items, ++out);
        else
            *out++ = *c;
    }
    return items;
}

// The row for `word`, or NULL. `*value` is what is joined to the name, or NULL.
static const Flag *find_flag(const char *word, const char **value)
{
    *value = NULL;
    for (const Flag *flag = known_flags; flag < known_flags + COUNT(known_flags); flag++) {
        for (const char *names = flag->names; *names; names += strspn(names, " ")) {
            const size_t length = strcspn(names, " ");
            char name[64] = {0};
            memcpy(name, names, length);
            names += length;
            if (flag->form == BARE ? fnmatch(name, word, 0) == 0 : strcmp(name, word) == 0)
                return flag;
            if (flag->form != BARE && strncmp(name, word, length) == 0 &&
                (word[length] == '=' || flag->form == JOINED)) {
                *value = word + length + (word[length] == '=');
                return flag;
            }
        }
    }
    return NULL;
}

static const char *language_of(const char *value)
{
    if (strcmp(value, "cu") == 0 || strcmp(value, "cuda") == 0)
        return "cuda";
    return strcmp(value, "none") == 0 ? NULL : value;
}

static void remove_flag(Words *flags, const char *flag)
{
    size_t kept = 0;
    for (size_t i = 0; i < flags->count; i++)
        if (strcmp(flags->items[i], flag) != 0)
            flags->items[kept++] = flags->items[i];
    flags->count = kept;
}

static bool translate(Arena *arena, Words words, Translation *out, int nesting, Error *error);

static bool read_options_file(Arena *arena, const char *name, Translation *out, int nesting, Error *error)
{
    if (!out->directory)
        return true;
    const char *text = file_read(arena, path_join(arena, out->directory, name), NULL, error);
    return text && translate(arena, flags_split(arena, text), out, nesting + 1, error);
}

// nvcc hands these to a shell, and the host compiler's own flags are never Clang's business.
static bool translate_host_flags(Arena *arena, const char *text, Translation *out, int nesting, Error *error)
{
    Translation host = {.directory = out->directory, .flags = out->flags};
    const bool ok = translate(arena, flags_split(arena, text), &host, nesting + 1, error);
    out->flags = host.flags;
    return ok;
}

static bool apply(Arena *arena, const Flag *flag, const char *value, Translation *out, int nesting, Error *error)
{
    const char *path = out->directory ? path_join(arena, out->directory, value) : value;
    switch (flag->action) {
    case DROP:
        break;
    case KEEP:
        LIST_PUSH(arena, out->flags, value);
        break;
    case PATH:
    case HEADER:
        LIST_PUSH(arena, out->flags, flag->result);
        LIST_PUSH(arena, out->flags, flag->action == PATH || (out->directory && file_exists(path)) ? path : value);
        break;
    case MACRO:
        if (*value)
            LIST_PUSH(arena, out->flags, arena_format(arena, "%s%s", flag->result, value));
        break;
    case DEFINE:
        LIST_PUSH(arena, out->flags, flag->result);
        break;
    case STANDARD:
        LIST_PUSH(arena, out->flags, arena_format(arena, "-std=%s", value));
        break;
    case LANGUAGE:
        out->language = language_of(value);
        break;
    case ARCHITECTURE:
        out->architectures.arch = value;
        break;
    case CODE:
        out->architectures.code =
            out->architectures.code ? arena_format(arena, "%s,%s", out->architectures.code, value) : value;
        break;
    case GENCODE:
        LIST_PUSH(arena, out->architectures.gencodes, value);
        break;
    case OFFLOAD:
        LIST_PUSH(arena, out->architectures.offloads, value);
        break;
    case RELOCATABLE:
        remove_flag(&out->flags, flag->result);
        if (strcmp(value, "true") == 0)
            LIST_PUSH(arena, out->flags, flag->result);
        break;
    case DEVICE_DEBUG:
    case DEBUG_OPTIMISATION:
        *(flag->action == DEVICE_DEBUG ? &out->is_device_debug : &out->optimises_debug) = true;
        remove_flag(&out->flags, DEBUG_MACRO);
        if (out->is_device_debug && !out->optimises_debug)
            LIST_PUSH(arena, out->flags, DEBUG_MACRO);
        break;
    case STREAM:
        if (strcmp(value, "per-thread") == 0)
            LIST_PUSH(arena, out->flags, "-DCUDA_API_PER_THREAD_DEFAULT_STREAM");
        break;
    case HOST_FLAGS:
        return translate_host_flags(arena, value, out, nesting, error);
    case OPTIONS_FILE:
        return read_options_file(arena, value, out, nesting, error);
    case CLANG_FLAG:
        if (out->keeps_unknown) {
            LIST_PUSH(arena, out->flags, "-Xclang");
            LIST_PUSH(arena, out->flags, value);
        }
        break;
    case TOOLKIT:
        out->toolkit = value;
        break;
    case OUTPUT:
        out->output = value;
        break;
    case COMPILE:
        out->compiles_only = true;
        if (flag->result)
            LIST_PUSH(arena, out->flags, flag->result);
        break;
    case INTERNAL:
        out->is_internal = true;
        break;
    }
    return true;
}

static bool apply_each(Arena *arena, const Flag *flag, const char *value, Translation *out, int nesting, Error *error)
{
    const bool is_list = flag->action == HOST_FLAGS || flag->action == OPTIONS_FILE ||
                         (out->is_nvcc && flag->action >= PATH && flag->action <= MACRO);
    if (!is_list)
        return apply(arena, flag, value, out, nesting, error);
    const Words items = split_list(arena, value);
    for (size_t i = 0; i < items.count; i++)
        if (!apply(arena, flag, items.items[i], out, nesting, error))
            return false;
    return true;
}

static bool translate(Arena *arena, Words words, Translation *out, int nesting, Error *error)
{
    if (nesting > MAX_NESTING)
        return error_set(error, "options files include one another more than %d deep", MAX_NESTING);
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i], *value;
        const Flag *flag = find_flag(word, &value);
        if (!flag) {
            if (*word == '@' && !read_options_file(arena, word + 1, out, nesting, error))
                return false;
            if (*word != '@' && out->keeps_unknown)
                LIST_PUSH(arena, out->flags, word);
            continue;
        }
        // Only nvcc gives -Werror a value, and that has no dash.
        const bool has_next = i + 1 < words.count;
        if (strcmp(word, "-Werror") == 0 && (!has_next || *words.items[i + 1] == '-'))
            continue;
        if (flag->form != BARE && !value) {
            if (!has_next)
                return error_set(error, "the compiler flag '%s' needs a value", word);
            value = words.items[++i];
        }
        if (!apply_each(arena, flag, value ? value : word, out, nesting, error))
            return false;
    }
    return true;
}

bool flags_translate(Arena *arena, Words words, Translation *out, Error *error)
{
    return translate(arena, words, out, 0, error);
}

static bool translate_variable(Arena *arena, const char *name, Translation *out, Error *error)
{
    const char *text = getenv(name);
    const Translation before = *out;
    out->is_nvcc = true;
    out->keeps_unknown = false;
    Error cause;
    const bool ok = translate(arena, flags_split(arena, text ? text : ""), out, 0, &cause);
    out->is_nvcc = before.is_nvcc;
    out->keeps_unknown = before.keeps_unknown;
    return ok || error_set(error, "$%s: %s", name, cause.message);
}

bool flags_translate_as_nvcc(Arena *arena, Words words, Translation *out, Error *error)
{
    return translate_variable(arena, "NVCC_PREPEND_FLAGS", out, error) && translate(arena, words, out, 0, error) &&
           translate_variable(arena, "NVCC_APPEND_FLAGS", out, error);
}

static bool has_word(Words words, const char *pattern)
{
    for (size_t i = 0; i < words.count; i++)
        if (fnmatch(pattern, words.items[i], 0) == 0)
            return true;
    return false;
}

bool flags_translate_command(Arena *arena, Words command, Translation *out, Error *error)
{
    // Launchers and the compiler come before the first flag. So may source files, which do no harm.
    size_t first = 0;
    for (; first < command.count && *command.items[first] != '-' && *command.items[first] != '@'; first++) {
        const char *name = path_name(command.items[first]);
        if (!out->is_nvcc && strncmp(name, "nvcc", strlen("nvcc")) == 0) {
            out->is_nvcc = true;
            out->nvcc = command.items[first];
        }
        out->is_cxx_driver |= strstr(name, "++") != NULL;
    }
    // Bear also records nvcc's own call of the host compiler, which these macros give away.
    out->is_internal |= !out->is_nvcc && has_word(command, "-D__NVCC__") && has_word(command, "-D__CUDA_ARCH_LIST__=*");
    const Words words = {first ? command.items + first : command.items, command.count - first, 0};
    return out->is_nvcc ? flags_translate_as_nvcc(arena, words, out, error) : translate(arena, words, out, 0, error);
}
