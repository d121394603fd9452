#include "cli/build/library_scan.h"

#include "ir/hash.h"
#include "support/file.h"

#include <stdio.h>
#include <string.h>

enum { MAX_INCLUDE_DEPTH = 16, MAX_NESTING = 64, SET_BITS = 1 << 16 };

// The headers of one family have most of their text in common.
typedef enum { STREAMS, CONTAINERS, RUNTIME, HALVES, RANDOM, CCCL, FAMILY_COUNT } Family;

static const struct {
    const char *name;
    Family family;
    int cost;
} headers[] = {
    {"string", STREAMS, 15},
    {"stdexcept", STREAMS, 15},
    {"iostream", STREAMS, 26},
    {"fstream", STREAMS, 28},
    {"sstream", STREAMS, 30},
    {"iomanip", STREAMS, 40},
    {"complex", STREAMS, 30},
    {"random", STREAMS, 33},
    {"filesystem", STREAMS, 48},
    {"regex", STREAMS, 70},
    {"algorithm", CONTAINERS, 6},
    {"vector", CONTAINERS, 8},
    {"set", CONTAINERS, 8},
    {"map", CONTAINERS, 9},
    {"chrono", CONTAINERS, 6},
    {"memory", CONTAINERS, 15},
    {"unordered_map", CONTAINERS, 15},
    {"thread", CONTAINERS, 15},
    {"mutex", CONTAINERS, 20},
    {"functional", CONTAINERS, 25},
    {"cuda_runtime.h", RUNTIME, 1},
    {"cuda_fp16.h", HALVES, 5},
    {"cuda_bf16.h", HALVES, 10},
    {"cuda_fp8.h", HALVES, 13},
    {"mma.h", HALVES, 15},
    {"cublas_v2.h", HALVES, 15},
    {"cublasLt.h", HALVES, 16},
    {"cusparse.h", HALVES, 14},
    {"curand_kernel.h", RANDOM, 20},
    {"cooperative_groups.h", CCCL, 75},
    {"cooperative_groups/reduce.h", CCCL, 100},
    {"cuda/atomic", CCCL, 80},
    {"cuda/barrier", CCCL, 100},
    {"cuda/pipeline", CCCL, 120},
    {"thrust/host_vector.h", CCCL, 200},
    {"thrust/device_ptr.h", CCCL, 100},
    {"thrust/device_vector.h", CCCL, 250},
    {"thrust/execution_policy.h", CCCL, 250},
    {"thrust/reduce.h", CCCL, 250},
    {"thrust/scan.h", CCCL, 250},
    {"thrust/sort.h", CCCL, 260},
    {"thrust/transform.h", CCCL, 250},
    {"cub/cub.cuh", CCCL, 260},
};

_Static_assert(COUNT(headers) <= 64, "Libraries has a bit for each");

typedef struct {
    Arena arena;
    Words folders;
    uint8_t known[SET_BITS / 8]; // the macros that are defined and the files that were read, by hash
    Libraries found;
} Scan;

// A branch whose condition cannot be read is skipped, and so are those after it.
typedef enum { BRANCH_TAKEN, BRANCH_SOUGHT, BRANCH_PAST } Branch;

static bool is_known(const Scan *scan, const char *name)
{
    const uint32_t bit = hash_text(name, strlen(name)) % SET_BITS;
    return scan->known[bit / 8] >> bit % 8 & 1;
}

static void learn(Scan *scan, const char *name, size_t length)
{
    const uint32_t bit = hash_text(name, length) % SET_BITS;
    scan->known[bit / 8] |= (uint8_t)(1U << bit % 8);
}

#define NAME "%127[A-Za-z0-9_]"

// Reads one test of a macro, or several that are joined by ||.
static Branch branch_of(const Scan *scan, const char *directive, const char *condition)
{
    char name[128];
    if (strcmp(directive, "ifdef") == 0 || strcmp(directive, "ifndef") == 0)
        return sscanf(condition, " " NAME, name) == 1 && is_known(scan, name) == (directive[2] == 'd') ? BRANCH_TAKEN
                                                                                                       : BRANCH_SOUGHT;
    for (const char *rest = condition;; rest += 2) {
        rest += strspn(rest, " \t");
        const bool is_negated = *rest == '!';
        int length = 0;
        if (sscanf(rest + is_negated, " defined%*[( ]" NAME "%n", name, &length) != 1)
            return BRANCH_PAST;
        rest += is_negated + length;
        rest += strspn(rest, " \t\r)");
        const bool has_more = strncmp(rest, "||", 2) == 0;
        if (!has_more && *rest && *rest != '/')
            return BRANCH_PAST;
        if (is_known(scan, name) != is_negated)
            return BRANCH_TAKEN;
        if (!has_more)
            return BRANCH_SOUGHT;
    }
}

static void scan_file(Scan *scan, const char *file, int depth);

static void follow_include(Scan *scan, const char *file, const char *operand, int depth)
{
    char opener[2], name[256];
    if (sscanf(operand, " %1[<\"]%255[^>\"]", opener, name) != 2)
        return;
    for (size_t i = 0; i < COUNT(headers); i++)
        if (strcmp(name, headers[i].name) == 0) {
            scan->found |= (Libraries)1 << i;
            return;
        }
    for (size_t i = *opener == '<'; i <= scan->folders.count; i++) {
        const char *path =
            path_join(&scan->arena, i ? scan->folders.items[i - 1] : path_folder(&scan->arena, file), name);
        if (file_exists(path)) {
            scan_file(scan, path, depth + 1);
            return;
        }
    }
}

static void scan_file(Scan *scan, const char *file, int depth)
{
    Error error;
    char *rest =
        depth < MAX_INCLUDE_DEPTH && !is_known(scan, file) ? file_read(&scan->arena, file, NULL, &error) : NULL;
    learn(scan, file, strlen(file));
    Branch branches[MAX_NESTING] = {BRANCH_TAKEN};
    for (size_t nesting = 0; rest && nesting + 1 < MAX_NESTING;) {
        const char *line = strsep(&rest, "\n");
        char directive[16], name[128];
        int length = 0;
        if (line[strspn(line, " \t")] != '#' || sscanf(line, " # %15[a-z]%n", directive, &length) != 1)
            continue;
        const char *operand = line + length;
        const bool is_active = branches[nesting] == BRANCH_TAKEN;
        if (strncmp(directive, "if", 2) == 0)
            branches[++nesting] = is_active ? branch_of(scan, directive, operand) : BRANCH_PAST;
        else if (nesting && strcmp(directive, "endif") == 0)
            nesting--;
        else if (nesting && strncmp(directive, "el", 2) == 0)
            branches[nesting] = branches[nesting] != BRANCH_SOUGHT ? BRANCH_PAST
                                : strcmp(directive, "else") == 0   ? BRANCH_TAKEN
                                                                   : branch_of(scan, directive + 2, operand);
        else if (is_active && strcmp(directive, "define") == 0 && sscanf(operand, " " NAME, name) == 1)
            learn(scan, name, strlen(name));
        else if (is_active && strcmp(directive, "include") == 0)
            follow_include(scan, file, operand, depth);
    }
}

Libraries libraries_of(const Unit *unit)
{
    static const char *const predefined[] = {"__cplusplus", "__linux__", "__unix__", "__GNUC__", "__CUDACC__"};
    Scan scan = {0};
    for (size_t i = 0; i < COUNT(predefined) - !unit->architecture; i++)
        learn(&scan, predefined[i], strlen(predefined[i]));
    for (size_t i = 0; i < unit->flags.count; i++) {
        const char *flag = unit->flags.items[i];
        if (strncmp(flag, "-D", 2) == 0)
            learn(&scan, flag + 2, strcspn(flag + 2, "=("));
        else if ((strcmp(flag, "-I") == 0 || strcmp(flag, "-iquote") == 0) && i + 1 < unit->flags.count)
            LIST_PUSH(&scan.arena, scan.folders, unit->flags.items[++i]);
    }
    scan_file(&scan, unit->file, 0);
    arena_release(&scan.arena);
    return scan.found;
}

Words libraries_names(Arena *arena, Libraries libraries)
{
    Words names = {0};
    for (size_t i = 0; i < COUNT(headers); i++)
        if (libraries >> i & 1)
            LIST_PUSH(arena, names, headers[i].name);
    return names;
}

int libraries_cost(Libraries libraries)
{
    int largest[FAMILY_COUNT] = {0}, cost = 0;
    for (size_t i = 0; i < COUNT(headers); i++) {
        int *family = &largest[headers[i].family];
        if (!(libraries >> i & 1))
            continue;
        cost += 1 + (headers[i].cost > *family ? headers[i].cost - *family : 0);
        *family = headers[i].cost > *family ? headers[i].cost : *family;
    }
    return cost;
}
