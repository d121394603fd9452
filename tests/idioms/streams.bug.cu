// A number from a C++ stream is an input, as one from scanf is.
#include <iostream>

__global__ void checked(int *data) { data[blockIdx.x] = 0; }
__global__ void unchecked(int *data) { data[blockIdx.x] = 0; } // expect: global-bounds

int main()
{
    int first, second, *data;
    std::cin >> first >> second;
    cudaMalloc(&data, 100 * sizeof(int));
    if (first > 0 && first <= 100)
        checked<<<first, 1>>>(data);
    if (second > 0)
        unchecked<<<second, 1>>>(data);
}
