// The program waits for the kernel and drops the answer.
__global__ void scale(float *values, float factor)
{
    values[threadIdx.x] *= factor;
}

static bool halve(float *values)
{
    scale<<<1, 32>>>(values, 0.5f); // expect: unchecked-launch
    cudaDeviceSynchronize();
    return true;
}

int main()
{
    float *values;
    cudaMallocManaged(&values, 32 * sizeof(float));
    cudaMemset(values, 0, 32 * sizeof(float));
    return !halve(values);
}
