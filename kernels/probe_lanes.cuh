// A probe for a warp-wide call: which lanes of its mask come. It looks before the call, which may never return.
#ifndef CUVET_KERNELS_PROBE_LANES_CUH
#define CUVET_KERNELS_PROBE_LANES_CUH

#include "probe_barrier.cuh"

#if defined(__CUDACC__) && __cplusplus >= 201402L
namespace cuvet
{

enum Route { NO_ROUTE, ROUTE_INDEX, ROUTE_UP, ROUTE_DOWN, ROUTE_XOR };

class Lanes
{
  public:
    __device__ explicit Lanes(unsigned mask) : arrivals_(reach() ? block_arrivals() : nullptr), mask_(mask)
    {
        if (!arrivals_) {
            if (state())
                doubt(UNPLACED, 0);
            return;
        }
        arrivals_[thread_in_block()] = turn_ = arrivals_[thread_in_block()] + 1;
        __threadfence_block();
        if (!(mask >> lane() & 1))
            fault(OUTSIDE_MASK, lane(), mask);
    }

    __device__ void expect_all() const
    {
        for (unsigned other = 0; arrivals_ && other < LANES; other++)
            if (mask_ >> other & 1 && await(other) == GOES_ON)
                fault(SKIPPED_EXCHANGE, other, mask_);
    }

    __device__ void expect_source(Route route, int source, int width) const
    {
        if (!arrivals_)
            return;
        if (width < 1 || LANES % width)
            return fault(ODD_WIDTH, width);
        const int own = lane(), first = own / width * width;
        const int other = route == ROUTE_INDEX ? first + (source & (width - 1))
                          : route == ROUTE_UP  ? own - source
                          : route == ROUTE_XOR ? own ^ source
                                               : own + source;
        const bool keeps_own = other >= first + width || (route == ROUTE_UP && other < first);
        if (!keeps_own && (!(mask_ >> other & 1) || await(other) != COMES))
            fault(ABSENT_SOURCE, other, mask_);
    }

  private:
    enum { LANES = 32 };
    enum Fate { COMES, IS_GONE, GOES_ON };

    __device__ static unsigned lane()
    {
        return thread_in_block() % LANES;
    }

    __device__ Fate await(unsigned other) const
    {
        // Looks are counted, since the clock also runs while another process has the GPU.
        int looks_left = 300000;
        const unsigned thread = thread_in_block() - lane() + other;
        while (thread < block_threads()) {
            const unsigned seen = arrivals_[thread];
            if ((seen & ~RETURNED_EARLY) >= turn_)
                return COMES;
            if (seen & RETURNED_EARLY)
                break;
            if (!looks_left--)
                return GOES_ON;
#if __CUDA_ARCH__ >= 700
            __nanosleep(100);
#endif
        }
        return IS_GONE;
    }

    volatile unsigned *arrivals_;
    unsigned mask_, turn_ = 0;
};

template <Route ROUTE, class Call> struct WatchedLanes {
    Call call;

    template <class T> __device__ auto operator()(unsigned mask, T value, int source, int width = 32) const
    {
        Lanes(mask).expect_source(ROUTE, source, width);
        return call(mask, value, source, width);
    }
};

template <class Call> struct WatchedLanes<NO_ROUTE, Call> {
    Call call;

    template <class... Rest> __device__ auto operator()(unsigned mask = ~0u, Rest... rest) const
    {
        Lanes(mask).expect_all();
        return call(mask, rest...);
    }
};

// What stands in for the function's name.
template <Route ROUTE, class Call> __device__ WatchedLanes<ROUTE, Call> watch_lanes(Call call)
{
    return {call};
}

} // namespace cuvet
#endif

#endif
