// The prelude of a PyTorch extension. The command names the large header that the file starts with.
#ifdef __CUDA__
#include "nvcc_dialect.h"
#endif

#include CUVET_TORCH_HEADER
