// The fill starts half way and keeps the whole length.
#include <thrust/device_vector.h>

int main()
{
    thrust::device_vector<int> counts(1000);
    int *raw = thrust::raw_pointer_cast(counts.data());
    size_t half = counts.size() / 2;
    return cudaMemset(raw + half, 0, counts.size() * sizeof(int)) != cudaSuccess; // expect: copy-bounds
}
