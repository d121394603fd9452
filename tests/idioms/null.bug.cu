// Null pointers that reach a kernel or a copy, and some that are never used.
#include <cstdlib>
#include <cstring>
#include <memory>
#include <optional>
#include <vector>

static float *zeros(size_t count)
{
    float *pointer;
    cudaMalloc(&pointer, count * sizeof(float));
    cudaMemset(pointer, 0, count * sizeof(float));
    return pointer;
}

__global__ void addBias(float *x, const float *bias) { x[threadIdx.x] += bias[threadIdx.x]; } // expect: null-pointer
static void layer(float *x, const float *bias = nullptr) { addBias<<<1, 32>>>(x, bias); }
void defaultArgument() { layer(zeros(32), zeros(32)), layer(zeros(32)); }

__global__ void maybeBias(float *x, const float *bias) { x[threadIdx.x] += bias ? bias[threadIdx.x] : 0; }
void testedInTheKernel() { maybeBias<<<1, 32>>>(zeros(32), nullptr); }

__global__ void flagged(float *x, const float *bias, bool has_bias)
{
    if (has_bias)
        x[threadIdx.x] += bias[threadIdx.x];
}
void flagAgrees()
{
    const bool has_bias = getenv("BIAS");
    flagged<<<1, 32>>>(zeros(32), has_bias ? zeros(32) : nullptr, has_bias);
}

__global__ void offsetFirst(float *x, const float *mask)
{
    const float *row = mask + blockIdx.x * 32;
    if (row)
        x[blockIdx.x * 32 + threadIdx.x] *= row[threadIdx.x]; // expect: null-pointer
}
void testedAfterTheOffset() { offsetFirst<<<2, 32>>>(zeros(64), NULL); }

static void allocateInto(float *pointer, size_t count) { cudaMalloc(&pointer, count * sizeof(float)); }
__global__ void fill(float *x) { x[threadIdx.x] = 1; } // also: null-pointer
void allocatedByValue()
{
    float *x = nullptr, host[32] = {};
    allocateInto(x, 32);
    cudaMemcpy(x, host, sizeof host, cudaMemcpyHostToDevice); // expect: null-pointer
    fill<<<1, 32>>>(x);
}

struct Buffers {
    float *values, *sums;
};
static void prepare(Buffers buffers) { buffers.sums = zeros(1); }
__global__ void total(Buffers b) { atomicAdd(b.sums, b.values[threadIdx.x]); } // expect: null-pointer
void structByValue()
{
    Buffers buffers = {};
    buffers.values = zeros(32);
    prepare(buffers);
    total<<<1, 32>>>(buffers);
}

__device__ float *table;
__global__ void lookUp(float *x) { x[threadIdx.x] = table[threadIdx.x]; } // expect: null-pointer
void symbolNeverSet() { lookUp<<<1, 32>>>(zeros(32)); }

__device__ float *setTable;
__global__ void lookUpSet(float *x) { x[threadIdx.x] = setTable[threadIdx.x]; }
void symbolSet()
{
    float *values = zeros(32);
    cudaMemcpyToSymbol(setTable, &values, sizeof values);
    lookUpSet<<<1, 32>>>(zeros(32));
}

struct Owner {
    float *data = nullptr;
    Owner() = default;
    explicit Owner(size_t count) : data(zeros(count)) {}
    Owner(Owner &&other) : data(other.data) { other.data = nullptr; }
    ~Owner() { cudaFree(data); }
};
__global__ void scale(float *x) { x[threadIdx.x] *= 2; } // expect: null-pointer
void movedFrom()
{
    Owner first(32), second(std::move(first));
    scale<<<1, 32>>>(first.data);
}

__global__ void useScratch(float *x) { x[threadIdx.x] = 2; }
struct Lazy {
    float *scratch = nullptr;
    void run()
    {
        if (!scratch)
            scratch = zeros(32);
        useScratch<<<1, 32>>>(scratch);
    }
};
void allocatedOnFirstUse()
{
    Lazy lazy;
    for (int i = 0; i < 100; i++)
        lazy.run();
}

__global__ void blend(float *now, const float *before, int step)
{
    if (step > 0)
        now[threadIdx.x] += before[threadIdx.x];
}
void nullInTheFirstRound()
{
    float *before = nullptr, *frames = zeros(32 * 50);
    for (int step = 0; step < 50; step++) {
        blend<<<1, 32>>>(frames + 32 * step, before, step);
        before = frames + 32 * step;
    }
}

__global__ void blendAlways(float *now, const float *before) { now[threadIdx.x] += before[threadIdx.x]; } // expect: null-pointer
void usedInTheFirstRound()
{
    float *before = nullptr, *frames = zeros(32 * 50);
    for (int step = 0; step < 50; step++) {
        blendAlways<<<1, 32>>>(frames + 32 * step, before);
        before = frames + 32 * step;
    }
}

__global__ void none(float *x, int n)
{
    if (threadIdx.x < n)
        x[threadIdx.x] = 0;
}
void emptyInput()
{
    std::vector<float> host;
    float *x = host.empty() ? nullptr : zeros(host.size());
    cudaMemcpy(x, host.data(), host.size() * sizeof(float), cudaMemcpyHostToDevice);
    none<<<1, 32>>>(x, int(host.size()));
}

__global__ void each(float **rows) { rows[blockIdx.x][threadIdx.x] = 1; } // expect: null-pointer
void oneRowMissing()
{
    float *rows[3] = {zeros(32), zeros(32)}, **on_device;
    cudaMalloc(&on_device, sizeof rows);
    cudaMemcpy(on_device, rows, sizeof rows, cudaMemcpyHostToDevice);
    each<<<3, 32>>>(on_device);
}

__global__ void eachOfMany(float **rows) { rows[blockIdx.x][threadIdx.x] = 1; }
void rowsFilledInALoop()
{
    std::vector<float *> rows(200, nullptr);
    for (float *&row : rows)
        row = zeros(32);
    float **on_device;
    cudaMalloc(&on_device, rows.size() * sizeof(float *));
    cudaMemcpy(on_device, rows.data(), rows.size() * sizeof(float *), cudaMemcpyHostToDevice);
    eachOfMany<<<200, 32>>>(on_device);
}

__global__ void statistics(const float *x, float *mean, float *deviation)
{
    if (mean && threadIdx.x == 0) {
        *mean = x[0];
        *deviation = x[1]; // expect: null-pointer
    }
}
void theOtherOutputIsTested() { statistics<<<1, 32>>>(zeros(32), zeros(1), nullptr); }

template <bool WEIGHTED> __global__ void weigh(float *x, const float *weights)
{
    if constexpr (WEIGHTED)
        x[threadIdx.x] *= weights[threadIdx.x];
}
void chosenByTemplate()
{
    std::optional<float *> weights;
    if (weights)
        weigh<true><<<1, 32>>>(zeros(32), weights.value_or(nullptr));
    else
        weigh<false><<<1, 32>>>(zeros(32), nullptr);
}

void reservedOnly()
{
    std::vector<float> host;
    cudaMemcpy(host.data(), zeros(32), 32 * sizeof(float), cudaMemcpyDeviceToHost); // expect: null-pointer
}

__global__ void clear(float *x) { x[threadIdx.x] = 0; } // expect: null-pointer
void clearedAfterFree()
{
    float *x = zeros(32);
    cudaFree(x);
    x = nullptr;
    clear<<<1, 32>>>(x);
}

__global__ void countAbove(int *count, const float *x)
{
    if (x[threadIdx.x] > -1)
        atomicAdd(count, 1); // expect: null-pointer
}
void underATestOfMeasurements() { countAbove<<<1, 32>>>(nullptr, zeros(32)); }

int main()
{
    defaultArgument(), testedInTheKernel(), flagAgrees(), testedAfterTheOffset(), allocatedByValue(), structByValue();
    symbolNeverSet(), symbolSet(), movedFrom(), allocatedOnFirstUse(), nullInTheFirstRound(), usedInTheFirstRound();
    emptyInput(), oneRowMissing(), rowsFilledInALoop(), theOtherOutputIsTested(), chosenByTemplate(), reservedOnly();
    clearedAfterFree(), underATestOfMeasurements();
}
