"""Correct CUDA programs that grow in one way each."""

KERNEL = """__global__ void k{number}(float *data, long n)
{{
    long i = blockIdx.x * (long)blockDim.x + threadIdx.x;
{body}}}
"""


def program(kernels: int = 1, launches: int = 1, statements: int = 1, threads: int = 1000) -> str:
    """Launches go round the kernels. No two statements or launches are alike, so none can be skipped as a repeat."""
    body = "".join(f"    if (i + {step} < n) data[i + {step}] += {step};\n" for step in range(statements))
    calls = "".join(f"    k{number % kernels}<<<(n + 255) / 256, 256>>>(data, n - {number % threads});\n"
                    for number in range(max(kernels, launches)))
    return "".join(KERNEL.format(number=number, body=body) for number in range(kernels)) + f"""int main()
{{
    const long n = {threads};
    float *data;
    cudaMalloc(&data, n * sizeof(float));
{calls}    return cudaFree(data);
}}
"""
