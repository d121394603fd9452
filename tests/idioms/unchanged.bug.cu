// A call that is not in view could change any global, and most change none.
#include <cstdio>

void log_step();
void parse_options();

bool is_double;
int mode;
struct Settings {
    int rows, has_halo;
} settings;

template <class T> __global__ void clear(T *a) { a[threadIdx.x] = 0; }
__global__ void with_halo(float *a) { a[threadIdx.x + 32] = 0; }
__global__ void wide(float *a) { a[2 * threadIdx.x] = 0; }
__global__ void chosen(float *a) { a[threadIdx.x + 1] = 0; } // expect: global-bounds
__global__ void kept(float *a) { a[threadIdx.x + 2] = 0; }   // expect: global-bounds
__global__ void later(float *a) { a[threadIdx.x + 3] = 0; }  // expect: global-bounds

static void clear_any(void *data)
{
    if (is_double)
        clear<<<1, 32>>>((double *)data);
    else
        clear<<<1, 32>>>((float *)data);
}

int main()
{
    float *plain, *padded, *twice;
    cudaMalloc(&plain, 32 * sizeof(float));
    parse_options();
    if (mode == 1)
        chosen<<<1, 32>>>(plain);

    is_double = false;
    settings.has_halo = 0;
    settings.rows = 7;
    for (int pass = 0; pass < 1000; pass++) {
        log_step();
        if (getchar() == 'v')
            log_step();
        clear_any(plain);
    }
    if (settings.has_halo)
        with_halo<<<1, 32>>>(plain);
    if (settings.rows == 7)
        kept<<<1, 32>>>(plain);

    if (mode == 2)
        cudaMalloc(&twice, 64 * sizeof(float));
    else
        twice = plain;
    log_step();
    if (mode == 2)
        wide<<<1, 32>>>(twice);

    cudaMalloc(&padded, 34 * sizeof(float));
    mode = 0;
    for (int pass = 0; pass < 1000; pass++) {
        log_step();
        if (getchar() == 'l')
            mode = 3;
    }
    if (mode == 3)
        later<<<1, 32>>>(padded);
}
