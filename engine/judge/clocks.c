#include "engine/judge/clocks.h"

#include "engine/trace/order.h"

enum { HOST, ANY_STREAM, LEGACY, MAX_LANES = 48 };

typedef struct {
    uint32_t ticks[MAX_LANES];
} Clock;

typedef struct Record {
    Clock clock;
    Term *path;
    const struct Record *earlier;
} Record;

struct Clocks {
    Terms *terms;
    Clock lanes[MAX_LANES];
    Wide streams[MAX_LANES];
    uint32_t lane_count;
    Map records;       // the latest of each mark
    Clock any_mark;    // of the records whose mark is not known
    uint32_t captures; // so far
    bool is_capturing;
};

Clocks *clocks_start(Terms *terms)
{
    Clocks *clocks = ARENA_NEW(terms->arena, Clocks);
    clocks->terms = terms;
    clocks->streams[LEGACY] = STREAM_LEGACY;
    clocks->lane_count = LEGACY + 1;
    return clocks;
}

static void join(Clock *clock, const Clock *other)
{
    for (size_t i = 0; i < MAX_LANES; i++)
        clock->ticks[i] = other->ticks[i] > clock->ticks[i] ? other->ticks[i] : clock->ticks[i];
}

static void join_all(const Clocks *clocks, Clock *clock)
{
    for (size_t i = 0; i < clocks->lane_count; i++)
        join(clock, &clocks->lanes[i]);
}

static uint32_t lane_of(Clocks *clocks, const Term *stream)
{
    if (!term_is_constant(stream))
        return ANY_STREAM;
    uint32_t lane = LEGACY;
    while (lane < clocks->lane_count && clocks->streams[lane] != stream->constant)
        lane++;
    if (lane == MAX_LANES)
        return ANY_STREAM;
    clocks->streams[lane] = stream->constant;
    clocks->lane_count += lane == clocks->lane_count;
    return lane;
}

static bool is_blocking(const Clocks *clocks, size_t lane)
{
    return lane == LEGACY || clocks->streams[lane] % 2 == 0;
}

// Whatever a stream is given comes after what the host has waited for. The legacy stream and the blocking ones wait for
// each other.
static void enqueue(Clocks *clocks, uint32_t lane)
{
    Clock *clock = &clocks->lanes[lane];
    for (size_t other = 0; other < clocks->lane_count; other++)
        if (other <= ANY_STREAM || lane == ANY_STREAM ||
            ((other == LEGACY || lane == LEGACY) && is_blocking(clocks, other) && is_blocking(clocks, lane)))
            join(clock, &clocks->lanes[other]);
    clock->ticks[lane]++;
}

static void record(Clocks *clocks, const Step *step, Term *mark, const Clock *clock)
{
    Arena *arena = clocks->terms->arena;
    if (term_is_constant(mark))
        map_put(arena, &clocks->records, mark,
                arena_copy(arena,
                           &(Record){*clock, step->is_middle ? NULL : step->path, map_get(&clocks->records, mark)},
                           sizeof(Record)));
    else
        join(&clocks->any_mark, clock);
}

// A record replaces the earlier ones of its mark, if it is sure to have happened.
static void await_mark(Clocks *clocks, const Step *step, Term *mark, Clock *waiter)
{
    Terms *terms = clocks->terms;
    if (!term_is_constant(mark))
        join_all(clocks, waiter);
    join(waiter, &clocks->any_mark);
    for (const Record *found = map_get(&clocks->records, mark); found; found = found->earlier) {
        join(waiter, &found->clock);
        if (found->path && term_is_true(term_without(terms, found->path, step->path, SYMBOL_ANY)))
            break;
    }
}

Moment clocks_advance(Clocks *clocks, const Step *step)
{
    const Order *order = step->event->order;
    if (!order)
        return (Moment){.lane = HOST};
    Term *mark = step_term(clocks->terms, step, order->mark);
    const uint32_t lane = order->stream ? lane_of(clocks, step_term(clocks->terms, step, order->stream)) : HOST;
    Clock *clock = &clocks->lanes[lane];
    if (lane != HOST)
        enqueue(clocks, lane);
    switch (order->kind) {
    case ORDER_WORK:
        break;
    case ORDER_RECORD:
        record(clocks, step, mark, clock);
        break;
    case ORDER_JOIN:
    case ORDER_AWAIT_MARK:
        await_mark(clocks, step, mark, clock);
        break;
    case ORDER_AWAIT_STREAM:
        join(&clocks->lanes[HOST], clock);
        break;
    case ORDER_AWAIT_ALL:
        join_all(clocks, clock);
        break;
    case ORDER_BEGIN_CAPTURE:
    case ORDER_END_CAPTURE:
        clocks->is_capturing = order->kind == ORDER_BEGIN_CAPTURE;
        clocks->captures++;
        break;
    }
    return (Moment){lane, clock->ticks[lane], lane != HOST && clocks->is_capturing ? clocks->captures : 0};
}

bool clocks_order(const Clocks *clocks, Moment earlier, uint32_t lane)
{
    return clocks->lanes[lane].ticks[earlier.lane] >= earlier.tick;
}
