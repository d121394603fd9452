// A race in a loop whose count is data is still a race; a count's contract is not broken to make one.
__global__ void rows(const int *starts, int *out)
{
    __shared__ int s[64];
    for (int j = starts[blockIdx.x]; j < starts[blockIdx.x + 1]; j++) {
        s[threadIdx.x] = j;
        out[threadIdx.x] += s[63 - threadIdx.x]; // expect: shared-race
        __syncthreads();
    }
}

__global__ void nextRound(const int *counts, int *out)
{
    __shared__ int s[64];
    for (int k = 0; k < counts[blockIdx.x]; k++) {
        s[threadIdx.x] = k; // expect: shared-race
        __syncthreads();
        out[threadIdx.x] += s[63 - threadIdx.x];
    }
}

__global__ void compacted(const int *flags, int *out)
{
    __shared__ int kept[100];
    int count = 0;
    for (int item = 0; item < 100; item++) {
        bool mine = flags[item] == threadIdx.x;
        if (threadIdx.x == 3)
            kept[count] = item;
        count += __any_sync(~0u, mine);
    }
    for (int i = threadIdx.x; i < count; i += 32)
        out[i] = kept[i]; // expect: shared-race
}

__global__ void bothBarriers(const int *counts, int *out)
{
    __shared__ int s[64];
    for (int k = 0; k < counts[blockIdx.x]; k++) {
        s[threadIdx.x] = k;
        __syncthreads();
        out[threadIdx.x] += s[63 - threadIdx.x];
        __syncthreads();
    }
}

__global__ void twoLists(const int *counts, int *out)
{
    __shared__ int s[128];
    for (int i = threadIdx.x; i < counts[0]; i += blockDim.x)
        s[i] = i;
    for (int i = threadIdx.x; i < counts[1]; i += blockDim.x)
        s[64 + i] = -i;
    __syncthreads();
    out[threadIdx.x] = s[0];
}

__global__ void padded(const int *counts, int *out)
{
    __shared__ int s[64];
    const int count = counts[0];
    for (int i = threadIdx.x; i < count; i += blockDim.x)
        s[i] = i;
    if (count == 0 && threadIdx.x == 5)
        out[0] = s[0] = 0;
    __syncthreads();
    out[threadIdx.x] = s[0];
}

__global__ void elected(int *ticket, int *out)
{
    __shared__ int total;
    if (threadIdx.x == 0)
        total = 0;
    __syncthreads();
    const int rounds = atomicExch(ticket, 0);
    for (int k = 0; k < rounds; k++)
        total += k;
    __syncthreads();
    out[threadIdx.x] = total;
}

int main()
{
    int *data, *out;
    cudaMallocManaged(&data, 128 * sizeof(int));
    cudaMallocManaged(&out, 128 * sizeof(int));
    rows<<<1, 64>>>(data, out);
    nextRound<<<1, 64>>>(data, out);
    compacted<<<1, 32>>>(data, out);
    bothBarriers<<<1, 64>>>(data, out);
    twoLists<<<1, 32>>>(data, out);
    padded<<<1, 32>>>(data, out);
    elected<<<1, 32>>>(data, out);
}

// allow: global-uninit
