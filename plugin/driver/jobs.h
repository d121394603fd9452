// The other jobs of the compile that a device job belongs to.
#ifndef CUVET_PLUGIN_DRIVER_JOBS_H
#define CUVET_PLUGIN_DRIVER_JOBS_H

#include <memory>

namespace clang
{
class CompilerInvocation;
}

namespace cuvet
{

// The same file and flags, as the host pass has them.
std::shared_ptr<clang::CompilerInvocation> host_job(const clang::CompilerInvocation &device);

// Under -save-temps a job reads what another has preprocessed, without the comments, columns and other branches of the
// source. This asks the driver for that other job. NULL when the input is not preprocessed, or not by this driver.
std::shared_ptr<clang::CompilerInvocation> preprocessing_job(const clang::CompilerInvocation &job);

} // namespace cuvet

#endif
