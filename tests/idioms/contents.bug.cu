// What buffers hold: unwritten bytes and tables of indices, and some that only look wrong.
#include <cstdio>
#include <cstdlib>
#include <cub/cub.cuh>
#include <string>
#include <vector>

#define GID (blockIdx.x * blockDim.x + threadIdx.x)

template <class T> T *fresh(size_t count)
{
    T *buffer;
    cudaMalloc(&buffer, count * sizeof(T));
    return buffer;
}

template <class T> T *zeros(size_t count)
{
    T *buffer = fresh<T>(count);
    cudaMemset(buffer, 0, count * sizeof(T));
    return buffer;
}

template <class T> T *upload(const T *items, size_t count)
{
    T *buffer = fresh<T>(count);
    cudaMemcpy(buffer, items, count * sizeof(T), cudaMemcpyHostToDevice);
    return buffer;
}

struct Body {
    float mass, speed, spare;
    int is_moving;
};
__global__ void weigh(Body *bodies) { bodies[GID].mass = 1, bodies[GID].is_moving = bodies[GID].mass > 2; }
__global__ void momentum(const Body *bodies, float *out)
{
    const Body body = bodies[GID]; // expect: global-uninit
    out[GID] = body.mass * body.speed;
}
__global__ void momentumIfMoving(const Body *bodies, float *out)
{
    const Body body = bodies[GID];
    out[GID] = body.is_moving ? body.mass * body.speed : body.mass;
}
void members()
{
    Body *some = fresh<Body>(64), *others = fresh<Body>(64);
    weigh<<<1, 64>>>(some);
    momentum<<<1, 64>>>(some, zeros<float>(64));
    weigh<<<1, 64>>>(others);
    momentumIfMoving<<<1, 64>>>(others, zeros<float>(64));
}

__global__ void findNegative(const float *values, int *flag)
{
    if (values[GID] < 0)
        *flag = 1;
}
void flagIsOnlyRaised(const float *values)
{
    int *flag = fresh<int>(1), raised;
    findNegative<<<1, 64>>>(values, flag);
    cudaMemcpy(&raised, flag, sizeof raised, cudaMemcpyDeviceToHost);
    if (raised) // expect: global-uninit
        puts("negative");
}

__global__ void keepThirds(int *kept, int *count)
{
    if (GID % 3 == 0)
        kept[atomicAdd(count, 1)] = GID;
}
__global__ void doubleAll(int *kept) { kept[GID] *= 2; } // expect: global-uninit
__global__ void doubleKept(int *kept) { kept[GID] *= 2; }
void slots()
{
    int *kept = fresh<int>(96);
    keepThirds<<<1, 96>>>(kept, zeros<int>(1));
    doubleKept<<<1, 32>>>(kept);
    doubleAll<<<1, 33>>>(kept);
}

__global__ void appendForever(int *queue, int *tail) { queue[atomicAdd(tail, 1)] = 1; } // expect: global-bounds
__global__ void appendAnew(int *queue, int *tail) { queue[atomicAdd(tail, 1)] = 1; }
void frames()
{
    int *queue = zeros<int>(100), *tail = zeros<int>(1);
    for (int frame = 0; frame < 500; frame++)
        appendForever<<<1, 40>>>(queue, tail);
    for (int frame = 0; frame < 500; frame++) {
        cudaMemset(tail, 0, sizeof(int));
        appendAnew<<<1, 40>>>(queue, tail);
    }
}

__global__ void markBlock(int *marks) { marks[blockIdx.x] = 1; }
__global__ void sumMarks(const int *marks, int *total)
{
    int sum = 0;
    if (GID < 60)
        sum += marks[GID]; // expect: global-uninit
    atomicAdd(total, sum);
}
void knownInPart()
{
    int *marks = fresh<int>(60);
    markBlock<<<4, 1>>>(marks);
    sumMarks<<<1, 64>>>(marks, zeros<int>(1));
}

__global__ void bump(int *items) { items[GID]++; } // expect: global-uninit
void besideACopy()
{
    int *source = fresh<int>(64), *target = fresh<int>(64);
    cudaMemset(source, 0, 63 * sizeof(int));
    cudaMemcpy(target, source, 32 * sizeof(int), cudaMemcpyDeviceToDevice);
    bump<<<1, 64>>>(target);
}

__global__ void lookUp(const int *parents, float *lengths) { atomicAdd(&lengths[parents[GID]], 1); } // expect: global-bounds
void entryThatTheLoopSkips()
{
    std::vector<int> parents(1 << 20, -1);
    for (int i = 1; i < 1 << 20; i++)
        parents[i] = (i - 1) / 2;
    lookUp<<<1 << 12, 256>>>(upload(parents.data(), parents.size()), zeros<float>(1 << 20));
}

__global__ void tally(const char *text, int *counts) { atomicAdd(&counts[text[GID] - 'a'], 1); } // expect: global-bounds
__global__ void tallyMended(const char *text, int *counts) { atomicAdd(&counts[text[GID] - 'a'], 1); }
void letters()
{
    std::string text = "two words";
    tally<<<1, 9>>>(upload(text.c_str(), 9), zeros<int>(26));
    text[3] = 'x';
    tallyMended<<<1, 9>>>(upload(text.c_str(), 9), zeros<int>(26));
}

void totalByExclusiveScan()
{
    int *counts = fresh<int>(65), *offsets = fresh<int>(65);
    size_t bytes = 1024;
    markBlock<<<64, 1>>>(counts);
    cub::DeviceScan::ExclusiveSum(fresh<char>(bytes), bytes, counts, offsets, 65);
    cub::DeviceScan::InclusiveSum(fresh<char>(bytes), bytes, counts, offsets, 65); // expect: global-uninit
}
