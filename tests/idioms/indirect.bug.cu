// Sizes that change, and launches that happen, behind callbacks and virtual calls.
#include <algorithm>
#include <functional>
#include <memory>
#include <mutex>
#include <numeric>
#include <thread>

__global__ void afterForEach(int *data) { data[threadIdx.x] = 0; }  // expect: global-bounds
__global__ void afterCallOnce(int *data) { data[threadIdx.x] = 0; } // expect: global-bounds
__global__ void overridden(int *data) { data[threadIdx.x] = 0; }    // expect: global-bounds
__global__ void pointedTo(int *data) { data[threadIdx.x] = 0; }     // expect: global-bounds
__global__ void afterThread(int *data) { data[threadIdx.x] = 0; }   // expect: global-bounds
__global__ void afterSum(int *data) { data[threadIdx.x] = 0; }      // expect: global-bounds
__global__ void afterAssign(int *data) { data[threadIdx.x] = 0; }   // expect: global-bounds
__global__ void grownInTime(int *data) { data[threadIdx.x] = 0; }

static int *ints(int count)
{
    int *data;
    cudaMalloc(&data, count * sizeof(int));
    return data;
}

void forEach()
{
    const int extra[] = {8, 8};
    int threads = 32, *data = ints(threads);
    std::for_each(extra, extra + 2, [&](int more) { threads += more; });
    afterForEach<<<1, threads>>>(data);
}

void callOnce()
{
    std::once_flag once;
    int threads = 32, *data = ints(threads);
    std::call_once(once, [&] { threads = 64; });
    afterCallOnce<<<1, threads>>>(data);
}

void grown()
{
    int count = 16;
    std::function<void()> grow = [&] { count = 32; };
    grow();
    grownInTime<<<1, 32>>>(ints(count));
}

struct Stage {
    virtual ~Stage() = default;
    virtual int threads() const { return 32; }
};

struct WideStage : Stage {
    int threads() const override { return 64; }
};

void virtualSize(bool wide)
{
    const std::unique_ptr<Stage> stage = std::make_unique<WideStage>();
    overridden<<<1, stage->threads()>>>(ints(32));
}

static void launchWide(int *data) { pointedTo<<<1, 64>>>(data); }

void throughMember()
{
    struct {
        void (*launch)(int *);
    } table = {launchWide};
    table.launch(ints(32));
}

void inThread()
{
    int threads = 32, *data = ints(threads);
    std::thread worker([&](int factor) { threads *= factor; }, 2);
    worker.join();
    afterThread<<<1, threads>>>(data);
}

void summed()
{
    int halves[3], sizes[3];
    std::iota(halves, halves + 3, 5);
    std::transform(halves, halves + 3, sizes, [](int size) { return 2 * size; });
    afterSum<<<1, std::accumulate(sizes, sizes + 3, 0)>>>(ints(35));
}

void assigned()
{
    int threads = 32, *data = ints(threads);
    std::function<void()> grow;
    grow = [&] { threads++; };
    grow();
    afterAssign<<<1, threads>>>(data);
}
