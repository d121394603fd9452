// Runs a generated kernel for every thread on the CPU, and prints what each line of it did. Control flow never depends
// on memory, so the threads of a block can run one after another and be compared afterwards.
#ifndef CUVET_TESTS_ORACLE_TRUTH_H
#define CUVET_TESTS_ORACLE_TRUTH_H

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <set>
#include <vector>

#include <sys/wait.h>
#include <unistd.h>

struct dim3 {
    unsigned x, y, z;
    dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z)
    {
    }
};

static dim3 threadIdx, blockIdx, blockDim, gridDim;

enum Kind { READ, WRITE, ATOMIC };

struct Touch {
    int line, thread;
    size_t barriers; // that its thread had passed
    Kind kind;
};

struct Thread {
    std::vector<long long> barriers; // each is a line, and the turn of the loops around it
    bool returned_early;
};

static const long long MAX_STEPS = 4000000, MAX_INDEX = 1ll << 40;
static long long steps;
static bool watch_shared;
static std::vector<Thread> threads;
static std::map<long long, std::vector<Touch>> touches; // by element, in each thread's own order
static std::map<int, std::pair<long long, long long>> ranges;
static std::set<int> racy, unwritten, maybe_unwritten;
static bool diverged;

static bool step()
{
    if (++steps > MAX_STEPS)
        _exit(EXIT_FAILURE);
    return true;
}

static void touch(int line, long long index, Kind kind, bool shared)
{
    if (index > MAX_INDEX || index < -MAX_INDEX)
        _exit(EXIT_FAILURE);
    auto &range = ranges.try_emplace(line, index, index).first->second;
    range = {std::min(range.first, index), std::max(range.second, index)};
    if (shared && watch_shared)
        touches[index].push_back({line, (int)threads.size(), threads.back().barriers.size(), kind});
}

static void barrier(int line, long long turn)
{
    threads.back().barriers.push_back(turn << 16 | line);
}

static void return_early()
{
    threads.back().returned_early = true;
}

static void judge_element(const std::vector<Touch> &all)
{
    for (const Touch &one : all) {
        bool written_before = false, written_meanwhile = false;
        for (const Touch &other : all) {
            step();
            bool concurrent = other.thread != one.thread && other.barriers == one.barriers;
            if (concurrent && (one.kind != other.kind || one.kind == WRITE))
                racy.insert(one.line);
            written_before |=
                other.kind == WRITE && (other.barriers < one.barriers || (other.thread == one.thread && &other < &one));
            written_meanwhile |= other.kind != READ && (concurrent || other.barriers < one.barriers ||
                                                        (other.thread == one.thread && &other < &one));
        }
        if (one.kind != WRITE && !written_before)
            (written_meanwhile ? maybe_unwritten : unwritten).insert(one.line);
    }
}

static void judge_block()
{
    auto shorter = [](const Thread &left, const Thread &right) { return left.barriers.size() < right.barriers.size(); };
    const std::vector<long long> &longest = std::max_element(threads.begin(), threads.end(), shorter)->barriers;
    for (const Thread &thread : threads)
        diverged |= !std::equal(thread.barriers.begin(), thread.barriers.end(), longest.begin()) ||
                    (thread.barriers.size() < longest.size() && !thread.returned_early);
    for (const auto &element : touches)
        judge_element(element.second);
    threads.clear();
    touches.clear();
}

template <class Kernel> static void launch(dim3 grid, dim3 block, Kernel kernel)
{
    gridDim = grid, blockDim = block;
    for (unsigned b = 0; b < grid.x * grid.y; b++) {
        blockIdx = dim3(b % grid.x, b / grid.x, 0);
        for (unsigned t = 0; t < block.x * block.y * block.z && step(); t++) {
            threadIdx = dim3(t % block.x, t / block.x % block.y, t / block.x / block.y);
            threads.push_back({});
            kernel();
        }
        judge_block();
    }
}

static void print_lines(int program, const char *word, const std::set<int> &lines)
{
    for (int line : lines)
        printf("%d %s %d\n", program, word, line);
}

// In a process of its own: undefined behaviour traps, and such a program never says "done".
static void run(int program, bool barriers, int first_input, int last_input, void (*entry)(int))
{
    fflush(stdout);
    if (fork()) {
        wait(nullptr);
        return;
    }
    watch_shared = barriers;
    for (int input = first_input; input <= last_input; input++) {
        ranges.clear();
        entry(input);
        for (const auto &[line, range] : ranges)
            printf("%d range %d %d %lld %lld\n", program, line, input, range.first, range.second);
    }
    print_lines(program, "racy", racy);
    print_lines(program, "unwritten", unwritten);
    print_lines(program, "maybe_unwritten", maybe_unwritten);
    printf("%d done %d\n", program, diverged);
    fflush(stdout);
    _exit(EXIT_SUCCESS);
}

#endif
