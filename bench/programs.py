"""Correct CUDA programs that grow in one way each. A program is a text for each file name."""

Program = dict[str, str]

KERNEL = """__global__ void k{number}(float *data, long n)
{{
    long i = blockIdx.x * (long)blockDim.x + threadIdx.x;
{body}}}
"""

MAIN = """int main()
{{
    const long n = {threads};
    float *data;
    cudaMalloc(&data, n * sizeof(float));
    cudaMemset(data, 0, n * sizeof(float));
{body}    return cudaFree(data);
}}
"""

PRODUCT = """__global__ void product{number}(const float *a, const float *b, float *c, int rows, int columns, int depth)
{{
    __shared__ float left[16][{pad}], right[16][{pad}];
    const int x = threadIdx.x, y = threadIdx.y;
    const long row = blockIdx.y * 16L + y, column = blockIdx.x * 16L + x;
    float sum = {number};
    for (int k = 0; k < depth; k += 16) {{
        left[y][x] = row < rows && k + x < depth ? a[row * depth + k + x] : 0;
        right[y][x] = column < columns && k + y < depth ? b[(long)(k + y) * columns + column] : 0;
        __syncthreads();
        for (int i = 0; i < 16; i++)
            sum += left[y][i] * right[i][x];
        __syncthreads();
    }}
    if (row < rows && column < columns)
        c[row * columns + column] = sum;
}}

void multiply{number}(const float *a, const float *b, float *c, int rows, int columns, int depth)
{{
    if (rows > 0 && columns > 0 && rows <= 1 << 19)
        product{number}<<<dim3((columns - 1) / 16 + 1, (rows + 15) / 16), dim3(16, 16)>>>(
            a, b, c, rows, columns, depth);
}}
"""


def kernel(number: int, statements: int = 1) -> str:
    body = "".join(f"    if (i < n - {step}) data[i] += {step};\n" for step in range(statements))
    return KERNEL.format(number=number, body=body)


def one_file(kernels: int = 1, launches: int = 1, statements: int = 1, threads: int = 1000) -> Program:
    """Launches go round the kernels. No two statements or launches are alike, so none can be skipped as a repeat."""
    calls = "".join(f"    k{number % kernels}<<<(n + 255) / 256, 256>>>(data, n - {number % threads});\n"
                    for number in range(max(kernels, launches)))
    return {"main.cu": "".join(kernel(number, statements) for number in range(kernels)) +
            MAIN.format(threads=threads, body=calls)}


def with_files(count: int) -> Program:
    """`main` calls a launcher in each of the others."""
    launcher = "void run{0}(float *data, long n) {{ k{0}<<<(n + 255) / 256, 256>>>(data, n); }}\n"
    files = {f"part{number}.cu": kernel(number, 4) + launcher.format(number) for number in range(count - 1)}
    declarations = "".join(f"void run{number}(float *, long);\n" for number in range(count - 1))
    calls = "".join(f"    run{number}(data, n - {number});\n" for number in range(count - 1))
    return files | {"main.cu": declarations + MAIN.format(threads=100000, body=calls)}


def with_streams(count: int) -> Program:
    """All work on one buffer, each after an event of the one before."""
    body = "    cudaEvent_t done;\n    cudaEventCreate(&done);\n    cudaEventRecord(done);\n" + "".join(
        f"    cudaStream_t s{number};\n    cudaStreamCreate(&s{number});\n    cudaStreamWaitEvent(s{number}, done);\n"
        f"    k0<<<4, 256, 0, s{number}>>>(data, n - {number});\n    cudaEventRecord(done, s{number});\n"
        for number in range(count))
    return {"main.cu": kernel(0) + MAIN.format(threads=1000, body=body)}


def with_table(entries: int) -> Program:
    """A kernel gathers through a table that has no closed form."""
    body = f"""    static int table[{entries}];
    for (int i = 0, at = 1; i < {entries}; i++)
        table[i] = at = (at * 17 + i) % n;
    int *where;
    float *out;
    cudaMalloc(&where, sizeof table);
    cudaMalloc(&out, {entries} * sizeof(float));
    cudaMemcpy(where, table, sizeof table, cudaMemcpyHostToDevice);
    gather<<<({entries} + 255) / 256, 256>>>(out, data, where, {entries});
"""
    return {"main.cu": """__global__ void gather(float *out, const float *data, const int *where, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        out[i] = data[where[i]];
}
""" + MAIN.format(threads=1000, body=body)}


def library(files: int, entries: int) -> Program:
    """Tiled products with no caller in view, so that analysis costs more than parsing."""
    return {f"library{file}.cu": "".join(PRODUCT.format(number=file * entries + entry, pad=16 + entry)
                                         for entry in range(entries)) for file in range(files)}


def extension(number: int) -> Program:
    return {f"extension{number}.cu": f"""#include <torch/extension.h>

template <typename T> __global__ void scale{number}(T *out, const T *in, int64_t n)
{{
    int64_t i = blockIdx.x * (int64_t)blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = in[i] * {number + 2};
}}

torch::Tensor scaled{number}(const torch::Tensor &x)
{{
    TORCH_CHECK(x.is_cuda() && x.is_contiguous() && x.numel() > 0 && x.numel() < 1LL << 32);
    auto out = torch::empty_like(x);
    AT_DISPATCH_FLOATING_TYPES_AND_HALF(x.scalar_type(), "scaled", [&] {{
        scale{number}<<<(x.numel() + 255) / 256, 256>>>(out.data_ptr<scalar_t>(), x.data_ptr<scalar_t>(), x.numel());
    }});
    return out;
}}
"""}
