// One result comes back for each block, and the array was sized for fewer blocks.
#include <cstdio>

#define CHECK(call)                 \
    if ((call) != cudaSuccess) {    \
        puts("failed: " #call);     \
        return 1;                   \
    }

__global__ void name_blocks(int *names)
{
    names[blockIdx.x] = blockIdx.x;
}

int main()
{
    const int blocks = 48;
    int results[32], *names;
    CHECK(cudaMalloc(&names, blocks * sizeof(int)));
    name_blocks<<<blocks, 1>>>(names);
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpy(results, names, blocks * sizeof(int), cudaMemcpyDeviceToHost)); // expect: copy-bounds
    return results[5] != 5;
}
