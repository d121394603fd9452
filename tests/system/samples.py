"""Small CUDA programs for the tests of the command."""

# global-bounds at line 4
TAIL = """\
__global__ void fill(float *data, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    data[i] = 1.0f / n;
}

int main()
{
    const int n = 1000;
    float *data;
    cudaMalloc(&data, n * sizeof(float));
    fill<<<(n + 255) / 256, 256>>>(data, n);
    return cudaFree(data) != cudaSuccess;
}
"""

CLEAN = TAIL.replace("    data[i]", "    if (i < n) data[i]")

# sizeof-misuse at line 12
SIZEOF = """\
__global__ void clear(int *cells, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        cells[i] = 0;
}

int main()
{
    const int count = 512;
    int *cells;
    cudaMalloc(&cells, sizeof(count));
    clear<<<2, 256>>>(cells, count);
    return cudaFree(cells) != cudaSuccess;
}
"""

# uninit-index at line 4, which no tool can mend
UNSET = """\
__global__ void mark(int *flags)
{
    int slot;
    flags[slot] = 1;
}

int main()
{
    int *flags;
    cudaMalloc(&flags, 64 * sizeof(int));
    mark<<<1, 64>>>(flags);
    return cudaFree(flags) != cudaSuccess;
}
"""

# global-bounds at line 3 of step.cu, which neither file shows alone
TWO_FILES = {
    "step.cu": """\
__global__ void advance(float *field)
{
    field[blockIdx.x * blockDim.x + threadIdx.x] += 1.0f;
}

void step(float *field, int blocks)
{
    advance<<<blocks, 128>>>(field);
}
""",
    "main.cu": """\
void step(float *field, int blocks);

int main()
{
    float *field;
    cudaMalloc(&field, 500 * sizeof(float)), cudaMemset(field, 0, 500 * sizeof(float));
    step(field, 4);
    return cudaFree(field) != cudaSuccess;
}
""",
}


def grid_program(body: str, buffer: str = "cells") -> str:
    """320 x 200 threads run `body`, at line 4, on 301 x 200 floats: the dense `cells`, or the pitched `image`."""
    return f"""\
__global__ void work(float *out, size_t pitch, int w, int h)
{{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    {body}
}}

int main()
{{
    const int w = 301, h = 200;
    float *cells, *image;
    size_t pitch;
    cudaMalloc(&cells, w * h * sizeof(float));
    cudaMallocPitch(&image, &pitch, w * sizeof(float), h);
    work<<<dim3(10, 25), dim3(32, 8)>>>({buffer}, pitch, w, h);
    return cudaDeviceSynchronize() != cudaSuccess;
}}
"""
