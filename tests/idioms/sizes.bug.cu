// Wrong sizes, each in a function of its own.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <string>
#include <vector>

#define GID (blockIdx.x * blockDim.x + threadIdx.x)

template <int Tag, class T> __global__ void fill(T *out, int n)
{
    int i = GID;
    if (i < n)
        out[i] = T(); // also: global-bounds
}

void sizeofVariable(int n)
{
    int *d;
    cudaMalloc(&d, sizeof(n)); // expect: sizeof-misuse
    fill<0><<<(n + 63) / 64, 64>>>(d, n);
}

void sizeofVector()
{
    std::vector<float> host(1000);
    float *d;
    cudaMalloc(&d, 4000);
    cudaMemcpy(d, host.data(), sizeof(host), cudaMemcpyHostToDevice); // expect: sizeof-misuse
}

void sizeofSize(const std::vector<double> &host)
{
    double *d;
    cudaMalloc(&d, sizeof(host.size())); // expect: sizeof-misuse
    cudaMemcpy(d, host.data(), host.size() * sizeof(double), cudaMemcpyHostToDevice);
}

void halfCopy(int n)
{
    std::vector<double> host(n);
    double *d;
    cudaMalloc(&d, n * sizeof(double));
    cudaMemcpy(host.data(), d, n * sizeof(float), cudaMemcpyDeviceToHost); // expect: sizeof-misuse
}

struct Body { float x, y, z, mass; };

void pointerForStruct(int n)
{
    Body *d;
    cudaMalloc((void **)&d, n * sizeof(d)); // expect: sizeof-misuse
    fill<1><<<(n + 63) / 64, 64>>>(d, n);
}

void *raw(size_t bytes)
{
    void *p;
    cudaMalloc(&p, bytes);
    return p;
}

void throughVoid(int n)
{
    auto *d = static_cast<int64_t *>(raw(n * sizeof(int))); // expect: sizeof-misuse
    fill<2><<<(n + 63) / 64, 64>>>(d, n);
}

void structThroughVoid(int n)
{
    auto *d = static_cast<Body *>(raw(n * sizeof(float))); // expect: sizeof-misuse
    fill<3><<<(n + 63) / 64, 64>>>(d, n);
}

__constant__ float taps[16];

void symbolFromPointer(const float *host)
{
    cudaMemcpyToSymbol(taps, host, sizeof(host)); // expect: sizeof-misuse
}

void oneStruct()
{
    Body *host = new Body, *d;
    cudaMalloc(&d, sizeof(Body));
    cudaMemcpy(d, host, sizeof(host), cudaMemcpyHostToDevice); // expect: sizeof-misuse
}

void stringBytes()
{
    std::string text(5000, 'a');
    char *d;
    cudaMalloc(&d, text.size());
    cudaMemcpy(d, text.c_str(), sizeof(text), cudaMemcpyHostToDevice); // expect: sizeof-misuse
}

void sizeofBytes(int n)
{
    float *d;
    int bytes = n * sizeof(float);
    cudaMalloc(&d, sizeof(bytes)); // expect: sizeof-misuse
}

void lostCount(const std::vector<int> &file)
{
    int n = 0;
    for (int value : file)
        n += value % 7;
    float *d;
    cudaMalloc(&d, n * sizeof(float) / 2);
    cudaMemset(d, 0, n * sizeof(float)); // expect: copy-bounds
}

std::vector<int> readFile();

void macroCount()
{
    enum { N = 4096 };
    float *d;
    cudaMallocManaged(&d, N * sizeof(float));
    cudaMemset(d, 0, sizeof(N)); // expect: sizeof-misuse
}

__global__ void listNodes(Body **out)
{
    Body *body = (Body *)malloc(sizeof(body)); // expect: sizeof-misuse
    if (body)
        body->mass = 1;
    out[threadIdx.x] = body;
}

__global__ void lastInclusive(float *out, int n)
{
    for (int i = GID; i <= n; i += gridDim.x * blockDim.x)
        out[i] = 0; // expect: global-bounds
}

__global__ void quads(float4 *out, int n)
{
    int i = GID;
    if (4 * i < n)
        out[i] = make_float4(0, 0, 0, 0); // expect: global-bounds
}

__global__ void leftNeighbour(const float *in, float *out, unsigned n)
{
    size_t i = GID;
    if (i < n)
        out[i] = in[i - 1]; // expect: global-bounds
}

__global__ void countDown(float *out, unsigned n)
{
    for (unsigned i = n - 1; i >= 0; i--)
        out[i] = 0; // expect: global-bounds
}

struct Mesh { float *area; int faces; };

__global__ void throughStruct(const Mesh *mesh)
{
    mesh->area[GID] = mesh->faces; // expect: global-bounds
}

__global__ void eitherGuard(float *out, int w, int h)
{
    int x = GID, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= w && y >= h)
        return;
    out[y * w + x] = 0; // expect: global-bounds
}

__global__ void gather(const float *table, const int *index, float *out)
{
    out[threadIdx.x] = table[index[threadIdx.x]]; // expect: global-bounds
}

__global__ void positiveOnly(const float *in, float *out, int n)
{
    int i = GID;
    if (i < n && in[i] > 0.5f)
        out[2 * i] = 1; // expect: global-bounds
}

__global__ void userSize(float *out)
{
    out[GID] = 0; // expect: global-bounds
}

__global__ void stepping(float *out, int n)
{
    int i = GID;
    if (i < n)
        out[i] += 1; // expect: global-bounds
}

struct Free { void operator()(void *p) const { cudaFree(p); } };

float *floats(size_t n)
{
    float *p;
    cudaMalloc(&p, n * sizeof(float));
    return p;
}

__global__ void stale(float *out)
{
    out[threadIdx.x] = 0;
}

void lifetimes()
{
    float *view;
    {
        std::unique_ptr<float, Free> owner(floats(32));
        view = owner.get();
    }
    stale<<<1, 32>>>(view); // expect: use-after-free
    float *a = floats(8), *b = floats(8);
    cudaFree(a);
    a = b;
    cudaFree(a);
    cudaFree(b); // expect: use-after-free
}

void wrappedSize(int rows, int columns)
{
    char *d;
    size_t bytes = rows * columns; // expect: index-overflow
    cudaMalloc(&d, bytes);
}

__global__ void wideIndex(char *out, size_t n)
{
    size_t i = blockIdx.x * blockDim.x + threadIdx.x; // expect: index-overflow
    if (i < n)
        out[i] = 0;
}

__global__ void narrowIndex(char *out, long long n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x; // expect: index-overflow
    if (i < n)
        out[i] = 0;
}

__global__ void narrowStride(char *out, long long n)
{
    for (int i = threadIdx.x; i < n; i += 1 << 20) // expect: index-overflow
        out[i] = 0; // also: index-overflow, global-bounds
}

struct View { const float *values; };

__global__ void hostInside(const View *view, float *out)
{
    out[threadIdx.x] = view->values[threadIdx.x]; // expect: memory-space
}

int main(int argc, char **argv)
{
    float host[16] = {};
    sizeofVariable(1000);
    sizeofVector();
    sizeofSize(std::vector<double>(500));
    halfCopy(300);
    pointerForStruct(1000);
    throughVoid(1000);
    structThroughVoid(1000);
    symbolFromPointer(host);
    oneStruct();
    stringBytes();
    macroCount();
    sizeofBytes(100);
    lostCount(readFile());
    listNodes<<<1, 4>>>((Body **)raw(32));
    lastInclusive<<<4, 64>>>(floats(1000), 1000);
    quads<<<4, 64>>>((float4 *)floats(1001), 1001);
    leftNeighbour<<<4, 64>>>(floats(256), floats(256), 256);
    countDown<<<1, 1>>>(floats(100), 100);
    Mesh mesh{floats(100), 100}, *deviceMesh = (Mesh *)raw(sizeof mesh);
    cudaMemcpy(deviceMesh, &mesh, sizeof mesh, cudaMemcpyHostToDevice);
    throughStruct<<<(int)std::ceil(100 / 64.0), 64>>>(deviceMesh);
    eitherGuard<<<dim3(7, 7), dim3(16, 16)>>>(floats(100 * 100), 100, 100);
    std::vector<int> index(128);
    for (size_t i = 0; i < index.size(); i++)
        index[i] = i + 1;
    int *deviceIndex = (int *)raw(512);
    cudaMemcpy(deviceIndex, index.data(), 512, cudaMemcpyHostToDevice);
    gather<<<1, 128>>>(floats(128), deviceIndex, floats(128));
    positiveOnly<<<4, 64>>>(floats(256), floats(256), 256);
    int n = argc > 1 ? std::stoi(argv[1]) : 1024;
    userSize<<<(n + 255) / 256, 256>>>(floats(n));
    float *big = floats(1000), *small = floats(500);
    for (int step = 0; step < 1000; step++) {
        stepping<<<4, 256>>>(big, 1000);
        std::swap(big, small);
    }
    lifetimes();
    wideIndex<<<5000000, 1024>>>((char *)raw(5120000000), 5120000000);
    narrowIndex<<<3000000, 1024>>>((char *)raw(3000000000), 3000000000);
    narrowStride<<<1, 1024>>>((char *)raw(3000000000), 3000000000);
    View view{host}, *deviceView = (View *)raw(sizeof view);
    cudaMemcpy(deviceView, &view, sizeof view, cudaMemcpyHostToDevice);
    hostInside<<<1, 16>>>(deviceView, floats(16));
    for (int chunk = 0; chunk <= 100; chunk++)
        cudaMemset(big + chunk * 10, 0, 40); // expect: copy-bounds
    wrappedSize(70000, 70000);
}

// allow: global-uninit
