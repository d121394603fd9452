#include <torch/extension.h>

void fill_cuda(torch::Tensor x);

void fill(torch::Tensor x)
{
    TORCH_CHECK(x.is_cuda() && x.is_contiguous() && x.dim() == 1);
    TORCH_CHECK(x.size(0) > 0 && x.size(0) <= WIDEST);
    fill_cuda(x);
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m)
{
    m.def("fill", &fill);
}
