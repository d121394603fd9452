// An argument may be null for the kinds of object that do not use it.
enum Kind { CONVOLUTION, NORMALISATION };

struct Layer {
    Kind kind;
    int size;
    bool has_bias;
    float *output;
};

__global__ void pass_back(float *delta) { delta[threadIdx.x] = 0; }
__global__ void add_bias(float *bias) { bias[threadIdx.x] = 0; }   // expect: null-pointer
__global__ void by_size(float *delta) { delta[threadIdx.x] = 0; }  // expect: null-pointer
__global__ void by_caller(float *sums) { sums[threadIdx.x] = 0; }  // expect: null-pointer

static void backward(const Layer *layer, float *delta)
{
    if (layer->kind == NORMALISATION)
        pass_back<<<1, 32>>>(delta);
}

void first_step(const Layer *convolution) { backward(convolution, nullptr); }

void forgotten(const Layer *layer)
{
    float *bias = nullptr;
    if (layer->has_bias)
        add_bias<<<1, 32>>>(bias);
}

static void sized(const Layer *layer, float *delta)
{
    if (layer->size > 100)
        by_size<<<1, 32>>>(delta);
}

void large(const Layer *layer) { sized(layer, nullptr); }

static void sum(float *sums) { by_caller<<<1, 32>>>(sums); }

void dispatched(const Layer *layer)
{
    if (layer->kind == NORMALISATION)
        sum(nullptr);
}
