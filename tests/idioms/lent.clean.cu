// A reference that a library is given need not be written.
#include <cub/block/block_load.cuh>

using Load = cub::BlockLoad<int, 64, 1, cub::BLOCK_LOAD_DIRECT>;

__global__ void shifted(const int *in, int *out)
{
    extern __shared__ int cells[];
    if (threadIdx.x == 0)
        cells[0] = 0;
    int item[1];
    Load(reinterpret_cast<Load::TempStorage &>(cells)).Load(in, item, 64);
    cells[threadIdx.x + 1] = item[0];
    __syncthreads();
    out[threadIdx.x] = cells[threadIdx.x];
}

void runShifted(const int *in, int *out) { shifted<<<1, 64, 65 * sizeof(int)>>>(in, out); }
