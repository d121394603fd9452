#include <cstdlib>

struct Part {
    int *data;
    size_t bytes;
};

void solve(Part *parts);

__global__ void clear(int *out)
{
    out[threadIdx.x] = 0;
}

// The size of the second part is lost, and it follows from the input.
static void gather(int rows, int columns)
{
    const int words = (columns + 31) / 32, half = (words + 1) / 2;
    int *all = (int *)malloc(sizeof(int) * rows * words);
    Part parts[2] = {{nullptr, sizeof(int) * rows * half}, {nullptr, sizeof(int) * rows * (words - half)}};
    solve(parts);
    cudaMemcpy(all + (size_t)rows * half, parts[1].data, parts[1].bytes, cudaMemcpyDeviceToHost);
}

// With no argument the program stops at the division, and launches no empty grid.
int main(int argc, char **argv)
{
    const int streams = argc > 1 ? atoi(argv[1]) : 0;
    int *out;
    cudaMalloc(&out, 32 * sizeof(int));
    clear<<<(1 << 20) / streams, 32>>>(out);
    if (argc > 3)
        gather(atoi(argv[2]), atoi(argv[3]));
}
