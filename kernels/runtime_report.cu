// Writes what the probes saw to the file that the harness reads, a line for each thing.
#include "runtime.cuh"

#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <fcntl.h>

namespace cuvet
{

enum { TEXT_BYTES = 512, PAGE_BYTES = 65536 };

// Whole pages of its own, since they are pinned.
alignas(PAGE_BYTES) static char mailbox_pages[PAGE_BYTES];
Mailbox *const mailbox = reinterpret_cast<Mailbox *>(mailbox_pages);
size_t heap_limit_bytes;
static thread_local int arm_depth;

bool rule_is(const char *id)
{
    const char *rule = getenv("CUVET_PROBE_RULE");
    return rule && !strcmp(rule, id);
}

long long setting(const char *variable, long long otherwise)
{
    const char *text = getenv(variable);
    return text ? strtoll(text, nullptr, 10) : otherwise;
}

void arm(int change)
{
    arm_depth += change;
}

bool armed()
{
    return arm_depth > 0;
}

static void write_line(const char *word, const char *format, va_list arguments)
{
    char text[TEXT_BYTES];
    vsnprintf(text, sizeof text, format, arguments);
    const char *path = getenv("CUVET_PROBE_REPORT");
    int file = path ? open(path, O_WRONLY | O_CREAT | O_APPEND, 0644) : dup(STDERR_FILENO);
    dprintf(file, "%s %s\n", word, text);
    close(file);
}

static void report(const char *word, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line(word, format, arguments);
    va_end(arguments);
}

static bool first_time(int *flag)
{
    return !__atomic_exchange_n(flag, 1, __ATOMIC_SEQ_CST);
}

void report_number(const char *name, long long value)
{
    report(name, "%lld", value);
}

void report_reached()
{
    static int reported;
    if (first_time(&reported))
        report_number("reached", 1);
}

void report_fault(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line("fault", format, arguments);
    va_end(arguments);
    _exit(EXIT_FAILURE);
}

void report_doubt(const char *format, ...)
{
    static int reported;
    va_list arguments;
    va_start(arguments, format);
    if (first_time(&reported))
        write_line("doubt", format, arguments);
    va_end(arguments);
}

const char *space_name(long long space)
{
    static const char *const names[] = {"a host buffer", "a pinned buffer",       "a managed buffer", "a device buffer",
                                        "an array",      "dynamic shared memory", "a heap block"};
    return names[space];
}

static void describe_wrap(const long long *values, char *text)
{
    char operation = (char)values[3];
    long long bits = (values[3] >> 8) * CHAR_BIT;
    if (operation == '=')
        snprintf(text, TEXT_BYTES, "narrowed %lld to %lld bits, which gives %lld", values[0], bits, values[2]);
    else
        snprintf(text, TEXT_BYTES, "computed %lld %c%s %lld in %lld bits, which gives %lld", values[0], operation,
                 operation == '<' ? "<" : "", values[1], bits, values[2]);
}

#define SAY(...) (void)snprintf(text, TEXT_BYTES, __VA_ARGS__)
static void describe_event(Event event, const long long *values, char *text)
{
    const long long unplaced = 1ll << 61;
    switch (event) {
    case NOTHING:
        return SAY("saw nothing");
    case OVERRUN:
        return SAY("accessed element %lld (bytes %lld to %lld) of %s of %lld bytes", values[0] / values[1], values[0],
                   values[0] + values[1] - 1, space_name(values[3]), values[2]);
    case UNPLACED:
        return SAY("ran where the probe cannot follow it (address %#llx)", values[0]);
    case FREED:
        return SAY("accessed byte %lld of %s of %lld bytes that had been freed", values[0], space_name(values[2]),
                   values[1]);
    case HOST_MEMORY:
        return SAY("accessed %#llx, which is pageable host memory; this device %s reach it", values[0],
                   values[1] ? "can" : "cannot");
    case DEVICE_MEMORY:
        return SAY("accessed %#llx, which is device memory", values[0]);
    case POISONED_INDEX:
        return SAY("used the poison %#llx as its %s", values[0], values[1] ? "pointer" : "index");
    case MOVED_ACCESS:
        return values[0] > unplaced ? SAY("accessed an address outside every buffer")
                                    : SAY("accessed byte offset %lld", values[0]);
    case POISONED_READ:
        return values[3] ? SAY("read %lld bytes of the poison %#llx at index %lld", values[0], values[1], values[2])
                         : SAY("read %lld bytes of the poison %#llx", values[0], values[1]);
    case NULL_ALLOCATION:
        return SAY("got null for %lld bytes, after %lld or more allocations there, from a heap of %zu bytes", values[0],
                   values[1], heap_limit_bytes);
    case WRAPPED:
        return describe_wrap(values, text);
    case MISALIGNED:
        return SAY("accessed %#llx, which is %lld past a multiple of %lld", values[0], values[0] % values[1], values[1]);
    case NULL_POINTER:
        return SAY("used the address %#llx", values[0]);
    case REFUSED:
        return values[1] ? SAY("got %s from the call", cudaGetErrorName((cudaError_t)values[0]))
                         : SAY("got the status %lld from the call", values[0]);
    case FAILED_EARLIER:
        return SAY("got %s from the call, which an earlier kernel caused", cudaGetErrorName((cudaError_t)values[0]));
    case FREED_BY_HOST:
        return SAY("gave its own allocator %#llx, which is in %s", values[0], space_name(values[1]));
    case OUTSIDE_MASK:
        return SAY("made the call as lane %lld with the mask %#llx", values[0], values[1]);
    case ODD_WIDTH:
        return SAY("made the call with a width of %lld", values[0]);
    case SKIPPED_EXCHANGE:
        return SAY("waited with the mask %#llx for lane %lld, which neither came nor returned early", values[1], values[0]);
    case ABSENT_SOURCE:
        return SAY("read lane %lld with the mask %#llx, and that lane took no part in the call", values[0], values[1]);
    case UNORDERED:
        return SAY("touched an element that thread %lld of block %lld had touched, with no barrier between", values[1],
                   values[0]);
    case SHARED_ELEMENT:
        return SAY("touched an element that thread %lld of block %lld had touched; the probe cannot tell whether "
                   "this program orders the two",
                   values[1], values[0]);
    case SKIPPED_BARRIER:
        return SAY("passed the barrier though %lld of %lld threads (the first is number %lld) had neither arrived nor "
                   "returned early",
                   values[0], values[1], values[2]);
    case LEFT_BEFORE_BARRIER:
        return SAY("passed the barrier after %lld of %lld threads had returned", values[0], values[1]);
    }
}

static bool describe(const Sighting &sighting, char *who, char *what)
{
    if (sighting.event == NOTHING)
        return false;
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    if (sighting.on_device)
        snprintf(who, TEXT_BYTES, "thread (%u,%u,%u) of block (%u,%u,%u)", sighting.thread[0], sighting.thread[1],
                 sighting.thread[2], sighting.block[0], sighting.block[1], sighting.block[2]);
    else
        snprintf(who, TEXT_BYTES, "the host");
    describe_event((Event)sighting.event, sighting.values, what);
    return true;
}

void deliver()
{
    char who[TEXT_BYTES], what[TEXT_BYTES];
    if (mailbox->reached)
        report_reached();
    if (mailbox->has_graphs && mailbox->fault.event == UNORDERED)
        report_doubt("two threads touched one element, but they may belong to two launches of a graph");
    else if (describe(mailbox->fault, who, what))
        report_fault("%s %s", who, what);
    if (describe(mailbox->doubt, who, what))
        report_doubt("%s %s", who, what);
}

static void deliver_and_die(int number)
{
    deliver();
    signal(number, SIG_DFL);
    raise(number);
}

static State initial_state()
{
    State state = {};
    state.mailbox = mailbox;
    state.watched_only = rule_is("sizeof-misuse");
    state.watches_shared = rule_is("shared-race");
    state.watched_block[0] = (unsigned)setting("CUVET_PROBE_BLOCK_X", 0);
    state.watched_block[1] = (unsigned)setting("CUVET_PROBE_BLOCK_Y", 0);
    state.watched_block[2] = (unsigned)setting("CUVET_PROBE_BLOCK_Z", 0);
    state.poison = (unsigned char)setting("CUVET_PROBE_POISON", 0);
    state.lowest_allowed = setting("CUVET_PROBE_LOWEST", 1);
    state.highest_allowed = setting("CUVET_PROBE_HIGHEST", 0);
    state.have_range = state.lowest_allowed <= state.highest_allowed;
    state.totals.lowest = LLONG_MAX;
    state.totals.highest = LLONG_MIN;
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE};
    for (int number : fatal)
        signal(number, deliver_and_die);
    return state;
}

State *host_state()
{
    static State state = initial_state();
    return &state;
}

} // namespace cuvet
