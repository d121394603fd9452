// Launchers with no caller in view, each of which fails whatever it is passed, and faults that a user can cause.
#include <cstdio>
#include <cstdlib>

#define X (blockIdx.x * blockDim.x + threadIdx.x)
#define Y (blockIdx.y * blockDim.y + threadIdx.y)

static float *bytes(size_t count)
{
    float *buffer;
    cudaMalloc(&buffer, count);
    return buffer;
}

__global__ void line(float *out, int n)
{
    int i = X;
    if (i < n)
        out[i] = 0; // expect: global-bounds
}

void halfLine(int n)
{
    line<<<(n + 255) / 256, 256>>>(bytes(n * sizeof(float) / 2), n);
}

__global__ void anyBlock(float *out, int n)
{
    int i = X;
    if (i < n)
        out[i] = 0; // expect: global-bounds
}

void halfWithAnyBlock(int n, int threads)
{
    anyBlock<<<(n + threads - 1) / threads, threads>>>(bytes(n * sizeof(float) / 2), n);
}

__global__ void plane(float *out, int width, int height)
{
    int x = X, y = Y;
    if (x < width && y < height)
        out[y * width + x] = 0; // expect: global-bounds
}

void halfPlane(int width, int height)
{
    plane<<<dim3((width + 15) / 16, (height + 15) / 16), dim3(16, 16)>>>(bytes(width * height * sizeof(float) / 2), width, height);
}

__global__ void volume(float *out, int width, int height, int depth)
{
    int x = X, y = Y;
    if (x >= width || y >= height)
        return;
    for (int z = 0; z < depth; z++)
        out[(z * height + y) * width + x] = 0; // expect: global-bounds
}

void halfVolume(int width, int height, int depth)
{
    volume<<<dim3((width + 31) / 32, (height + 7) / 8), dim3(32, 8)>>>(bytes(sizeof(float) * width * height * depth / 2), width, height, depth);
}

__global__ void strided(float *out, size_t n)
{
    for (size_t i = X; i < n; i += gridDim.x * blockDim.x)
        out[i] = 0; // expect: global-bounds
}

void halfStrided(size_t n)
{
    strided<<<64, 128>>>(bytes(n * sizeof(float) / 2), n);
}

__global__ void anyGrid(float *out, int n)
{
    for (int i = X; i < n; i += gridDim.x * blockDim.x)
        out[i] = 0; // expect: global-bounds
}

void oneShortWithAnyGrid(int n, int blocks)
{
    anyGrid<<<blocks, 128>>>(bytes((n - 1) * sizeof(float)), n);
}

__global__ void rowForEachBlock(float *out, int columns)
{
    for (int column = threadIdx.x; column < columns; column += blockDim.x)
        out[blockIdx.x * columns + column] = 0; // expect: global-bounds
}

void halfRows(int rows, int columns)
{
    rowForEachBlock<<<rows, 128>>>(bytes(sizeof(float) * rows * columns / 2), columns);
}

__global__ void flat(float *out, int batch, int length, int channels)
{
    int i = X;
    if (i < batch * length * channels)
        out[i] = 0; // expect: global-bounds
}

void halfFlat(int batch, int length, int channels)
{
    const int n = batch * length * channels;
    flat<<<(n + 511) / 512, 512>>>(bytes(n * sizeof(float) / 2), batch, length, channels);
}

__global__ void takenApart(float *out, int rows, int columns)
{
    int i = X, row = i / columns, column = i % columns;
    if (i < rows * columns)
        out[row * columns + column] = 0; // expect: global-bounds
}

void halfTakenApart(int rows, int columns)
{
    takenApart<<<(rows * columns + 255) / 256, 256>>>(bytes(rows * columns * sizeof(float) / 2), rows, columns);
}

__global__ void byCeiling(float *out, int n)
{
    int i = X;
    if (i < n)
        out[i] = 0; // expect: global-bounds
}

void halfByCeiling(int n)
{
    byCeiling<<<(int)ceil(n / 256.0), 256>>>(bytes(n * sizeof(float) / 2), n);
}

__global__ void byRemainder(float *out, int n)
{
    int i = X;
    if (i < n)
        out[i] = 0; // expect: global-bounds
}

void halfByRemainder(int n)
{
    byRemainder<<<n / 256 + (n % 256 ? 1 : 0), 256>>>(bytes(n * sizeof(float) / 2), n);
}

__global__ void bare(float *out)
{
    out[X] = 0; // expect: global-bounds
}

void spareBlock(int n)
{
    bare<<<n / 256 + 1, 256>>>(bytes(n * sizeof(float)));
}

__global__ void barePlane(float *out, int width)
{
    int x = X, y = Y;
    if (x < width)
        out[y * width + x] = 0; // expect: global-bounds
}

void spareRows(int width, int height)
{
    barePlane<<<dim3(width / 16 + 1, height / 16 + 1), dim3(16, 16)>>>(bytes(sizeof(float) * width * height), width);
}

__global__ void previous(float *out, int n)
{
    int i = X;
    if (i < n)
        out[i - 1] = 0; // expect: global-bounds
}

void beforeFirst(int n)
{
    previous<<<(n + 63) / 64, 64>>>(bytes(n * sizeof(float)), n);
}

__global__ void mirror(float *out)
{
    __shared__ float tile[1024];
    tile[threadIdx.x] = out[threadIdx.x];
    out[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x]; // expect: shared-race
}

void mirrorAnyBlock(float *out, int threads)
{
    mirror<<<1, threads>>>(out);
}

__global__ void tree(float *out)
{
    extern __shared__ float sums[];
    sums[threadIdx.x] = out[threadIdx.x];
    __syncthreads();
    for (int step = blockDim.x / 2; step > 0; step /= 2)
        if (threadIdx.x < step)
            sums[threadIdx.x] += sums[threadIdx.x + step]; // expect: shared-race
}

void treeAnyBlock(float *out, int threads)
{
    tree<<<1, threads, threads * sizeof(float)>>>(out);
}

__global__ void countedInElements(float *out)
{
    extern __shared__ float tile[];
    tile[threadIdx.x] = 0; // expect: shared-bounds
}

void sharedInElements(float *out, int threads)
{
    countedInElements<<<1, threads, threads>>>(out);
}

__global__ void pairs(float *out, int half)
{
    out[threadIdx.x] = 0;
    out[threadIdx.x + half] = 0; // expect: global-bounds
}

// The user chooses the file, and some hold an odd number of records.
void fromFile(FILE *file)
{
    fseek(file, 0, SEEK_END);
    const int records = ftell(file) / 64, half = (records + 1) / 2;
    if (records > 0 && half <= 1024)
        pairs<<<1, half>>>(bytes(records * sizeof(float)), half);
}

__global__ void inner(float *out, int n, int rounds)
{
    int i = X;
    for (int round = 0; round < rounds; round++)
        if (i > 0 && i < n - 1)
            out[i + 1] = round; // expect: global-bounds
}

// A caller with no inner element, or no round, excuses nothing.
void halfInner(int n, int rounds)
{
    inner<<<(n + 63) / 64, 64>>>(bytes(n * sizeof(float) / 2), n, rounds);
}

__global__ void swapped(float *out, int rows, int columns)
{
    int row = X;
    for (int column = 0; row < rows && column < columns; column++)
        out[row * rows + column] = 0; // expect: global-bounds
}

// Inputs need not be equal.
int main(int argc, char **argv)
{
    if (argc < 3)
        return 1;
    const int rows = atoi(argv[1]), columns = atoi(argv[2]);
    swapped<<<(rows + 63) / 64, 64>>>(bytes(sizeof(float) * rows * columns), rows, columns);
}
