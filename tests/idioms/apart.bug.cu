// Faults that share a buffer, a launch or a kernel, but not a mistake. Each has a finding of its own.
__constant__ int shift;

__global__ void peek(const int *a, int *out)
{
    out[threadIdx.x] = a[threadIdx.x + 1]; // expect: global-bounds
}

__global__ void poke(int *a)
{
    a[threadIdx.x + 1] = 0; // expect: global-bounds
}

__global__ void sameThread(int *a)
{
    int next = a[threadIdx.x + 1]; // expect: global-bounds
    if (threadIdx.x == 255)
        a[5000] = next; // expect: global-bounds
}

__global__ void bothEnds(const int *a, int *out)
{
    int before = a[(int)threadIdx.x - 1];           // expect: global-bounds
    out[threadIdx.x] = before + a[threadIdx.x + 1]; // expect: global-bounds
}

__global__ void everyThread(int *a)
{
    int mine[4] = {};
    for (int k = 0; k <= 4; k++)
        mine[k] = k;                          // expect: local-bounds
    a[threadIdx.x * 2] = mine[threadIdx.x % 4]; // expect: global-bounds
}

// One missing guard is one mistake.
__global__ void unguarded(int *a, int *pairs)
{
    int value = a[threadIdx.x]; // expect: global-bounds
    pairs[2 * threadIdx.x] = value;
    pairs[2 * threadIdx.x + 1] = value;
    a[threadIdx.x] = 0;
}

__global__ void twoArrays(int *a)
{
    __shared__ int low[256], high[256];
    int t = threadIdx.x;
    low[t] = a[t];
    high[t] = -a[t];
    a[t] = low[255 - t];   // expect: shared-race
    a[t] += high[255 - t]; // expect: shared-race
}

__global__ void twoPhases(int *a)
{
    __shared__ int s[256];
    int t = threadIdx.x;
    s[t] = a[t];
    a[t] = s[255 - t]; // expect: shared-race
    __syncthreads();
    s[t] = a[t];
    a[t] = s[t ^ 64]; // expect: shared-race
}

__global__ void overrunAndRace(int *a)
{
    __shared__ int s[256];
    int t = threadIdx.x;
    s[t] = a[t];
    a[t] = s[255 - t]; // expect: shared-race
    __syncthreads();
    a[t] += s[t + 1]; // expect: shared-bounds
}

__global__ void raceAndUnwritten(int *a)
{
    __shared__ int s[256], bias[2];
    int t = threadIdx.x;
    if (t == 0)
        bias[0] = 1;
    __syncthreads();
    s[t] = a[t];
    a[t] = s[255 - t];   // expect: shared-race
    a[t] += bias[t % 2]; // expect: shared-uninit
}

__global__ void twoDivergences(int *a)
{
    int t = threadIdx.x;
    if (t < 64)
        __syncthreads(); // expect: barrier-divergence
    a[t] = 1;
    if (t % 2)
        __syncthreads(); // expect: barrier-divergence
    a[t] = 2;
}

__global__ void byConstant(int *a)
{
    __shared__ int s[256];
    s[threadIdx.x] = a[threadIdx.x];
    a[threadIdx.x] = s[(threadIdx.x + shift) % 256]; // expect: shared-race
}

struct Window {
    int width;
};

__global__ void byMember(int *a, Window window)
{
    __shared__ int s[256];
    if (threadIdx.x < window.width)
        s[threadIdx.x] = a[threadIdx.x];
    __syncthreads();
    a[threadIdx.x] = s[threadIdx.x % 64]; // expect: shared-uninit
}

__global__ void innerBlocks(int *a)
{
    __shared__ int s[33];
    s[threadIdx.x] = 1;
    if (threadIdx.x == 0 && (blockIdx.x == 0 || blockIdx.x == gridDim.x - 1))
        s[32] = 0;
    __syncthreads();
    a[blockIdx.x * 32 + threadIdx.x] = s[threadIdx.x + 1]; // expect: shared-uninit
}

__global__ void oneBlock(int *a)
{
    __shared__ int scale;
    if (threadIdx.x == 0 && blockIdx.y != 5)
        scale = 2;
    __syncthreads();
    a[blockIdx.y * 32 + threadIdx.x] = scale; // expect: shared-uninit
}

__global__ void edgesLoadTheirOwn(int *a)
{
    __shared__ int s[33];
    s[threadIdx.x] = 1;
    if (threadIdx.x == 0 && blockIdx.x + 1 < gridDim.x)
        s[32] = 1;
    if (threadIdx.x == 0 && blockIdx.x + 1 == gridDim.x)
        s[32] = 0;
    __syncthreads();
    a[blockIdx.x * 32 + threadIdx.x] = s[threadIdx.x + 1];
}

int main()
{
    int *a, *out, *pairs;
    cudaMalloc(&a, 256 * sizeof(int));
    cudaMalloc(&out, 256 * sizeof(int));
    cudaMalloc(&pairs, 512 * sizeof(int));
    peek<<<1, 256>>>(a, out);
    poke<<<1, 256>>>(a);
    cudaMemset(a, 0, 300 * sizeof(int)); // expect: copy-bounds
    sameThread<<<1, 256>>>(a);
    bothEnds<<<1, 256>>>(a, out);
    everyThread<<<1, 256>>>(a);
    unguarded<<<1, 288>>>(a, pairs);
    twoArrays<<<1, 256>>>(a);
    twoPhases<<<1, 256>>>(a);
    overrunAndRace<<<1, 256>>>(a);
    raceAndUnwritten<<<1, 256>>>(a);
    twoDivergences<<<1, 256>>>(a);
    int none = 0, some = 64;
    cudaMemcpyToSymbol(shift, &none, sizeof none);
    byConstant<<<1, 256>>>(a);
    cudaMemcpyToSymbol(shift, &some, sizeof some);
    byConstant<<<1, 256>>>(a);
    byMember<<<1, 256>>>(a, {256});
    byMember<<<1, 256>>>(a, {128});
    byMember<<<1, 256>>>(a, {96});
    byMember<<<1, 256>>>(a, {64});
    byMember<<<1, 256>>>(a, {32});
    innerBlocks<<<8, 32>>>(a);
    oneBlock<<<dim3(1, 8), 32>>>(a);
    edgesLoadTheirOwn<<<8, 32>>>(a);
}
