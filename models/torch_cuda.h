// PyTorch's wrappers of the CUDA runtime.
namespace cuvet
{
namespace tensors
{

template <class Status, class... Place>
CUVET_MODEL("c10::cuda::c10_cuda_check_implementation")
void check(Status status, Place...)
{
    require(!status);
}

template <class Properties, class... Device>
CUVET_MODEL("at::cuda::getCurrentDeviceProperties at::cuda::getDeviceProperties")
Properties *device_properties(Device...)
{
    Properties *properties = new Properties;
    cudaGetDeviceProperties(properties, 0);
    return properties;
}

template <class Result> CUVET_MODEL("at::cuda::warp_size") Result warp_threads()
{
    return 32;
}

} // namespace tensors
} // namespace cuvet
