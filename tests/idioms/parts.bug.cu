// A part of an object has an extent of its own, unless the code walks the whole through a pointer.
struct Cell {
    float weights[4];
    int owner;
};

__global__ void member(Cell *cells)
{
    for (int k = 0; k <= 4; k++)
        cells[threadIdx.x].weights[k] = 0; // expect: global-bounds
}

__global__ void row()
{
    __shared__ float tile[8][16];
    if (threadIdx.x <= 16)
        tile[2][threadIdx.x] = 0; // expect: shared-bounds
}

__global__ void whole()
{
    __shared__ float tile[8][16];
    float *flat = &tile[0][0];
    flat[threadIdx.x] = 0;
}

// No size of the buffer is in view, and data decides whether the store is made.
__global__ void ofAnyCaller(Cell *cells)
{
    if (cells[blockIdx.x].owner > 0)
        cells[blockIdx.x].weights[threadIdx.x] = 0; // expect: global-bounds
}

void runOfAnyCaller(Cell *cells, int count) { ofAnyCaller<<<count, 8>>>(cells); }

__global__ void intoNeighbour(float *piece) { piece[threadIdx.x] = 0; } // expect: global-bounds
__global__ void ownPiece(float *piece) { piece[threadIdx.x] = 0; }

struct Pool {
    char *base;
    size_t used = 0;
    Pool() { cudaMalloc(&base, 1 << 16); }
    float *take(size_t count)
    {
        float *piece = (float *)(base + used);
        used += count * sizeof(float);
        return piece;
    }
};

void runParts()
{
    Cell *cells;
    cudaMalloc(&cells, 64 * sizeof(Cell));
    member<<<1, 32>>>(cells);
    row<<<1, 32>>>();
    whole<<<1, 128>>>();
}

void runPool()
{
    Pool pool;
    float *first = pool.take(64), *second = pool.take(128);
    ownPiece<<<1, 128>>>(second);
    intoNeighbour<<<1, 128>>>(first);
}
