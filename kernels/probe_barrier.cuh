// A probe for a block's barrier: which threads had arrived when it opened.
#ifndef CUVET_KERNELS_PROBE_BARRIER_CUH
#define CUVET_KERNELS_PROBE_BARRIER_CUH

#include "probe_record.cuh"

#ifdef __CUDACC__
namespace cuvet
{

enum : unsigned { RETURNED_EARLY = 1u << 31 };

// The block's counts of arrivals, or null for a block that lies beyond the table.
__device__ inline volatile unsigned *block_arrivals()
{
    Address first = thread_in_grid() - thread_in_block();
    return state() && first + block_threads() <= BARRIER_THREADS ? state()->arrivals + first : nullptr;
}

// Lives for a kernel's whole body, to tell a thread that returned early from one that went on to the end.
class Thread
{
  public:
    __device__ void reach_end()
    {
        at_end_ = true;
    }
    __device__ ~Thread()
    {
        volatile unsigned *arrivals = block_arrivals();
        if (arrivals && !at_end_) {
            arrivals[thread_in_block()] = arrivals[thread_in_block()] | RETURNED_EARLY;
            __threadfence_block();
        }
    }

  private:
    bool at_end_ = false;
};

// Lives around the barrier's call.
class Barrier
{
  public:
    __device__ Barrier() : arrivals_(block_arrivals())
    {
        if (arrivals_)
            arrivals_[thread_in_block()] = turn_ = arrivals_[thread_in_block()] + 1;
        else if (reach())
            doubt(UNPLACED, 0);
    }
    __device__ ~Barrier()
    {
        if (!arrivals_ || !reach() || thread_in_block() % warpSize != (unsigned)__ffs(__activemask()) - 1)
            return;
        unsigned returned = 0, absent = 0, example = 0;
        for (unsigned thread = 0; thread < block_threads(); thread++) {
            unsigned seen = arrivals_[thread];
            if ((seen & ~RETURNED_EARLY) >= turn_)
                continue;
            if (seen & RETURNED_EARLY)
                returned++;
            else if (!absent++)
                example = thread;
        }
        if (absent)
            fault(SKIPPED_BARRIER, absent, block_threads(), example);
        else if (returned)
            doubt(LEFT_BEFORE_BARRIER, returned, block_threads());
    }

  private:
    volatile unsigned *arrivals_;
    unsigned turn_ = 0;
};

} // namespace cuvet
#endif

#endif
