// The repaired twin of results-on-the-stack.bug.cu.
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
    int results[blocks], *names;
    CHECK(cudaMalloc(&names, blocks * sizeof(int)));
    name_blocks<<<blocks, 1>>>(names);
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpy(results, names, blocks * sizeof(int), cudaMemcpyDeviceToHost));
    return results[5] != 5;
}
