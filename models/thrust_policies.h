// Thrust's policies that name a stream.
namespace cuvet
{
namespace parallel
{

template <class Result, class Policy, class Stream>
CUVET_MODEL("thrust::cuda_cub::par_t::on thrust::cuda_cub::par_nosync_t::on")
Result on(const Policy &, const Stream &stream)
{
    static_assert(sizeof(Result) == sizeof stream, "it holds more than its stream");
    return from_layout<Result>(stream);
}

} // namespace parallel
} // namespace cuvet
