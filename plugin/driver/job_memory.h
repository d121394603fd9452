// Clang runs one process for each architecture of a file. This is how each learns what those before it reported.
#ifndef CUVET_PLUGIN_DRIVER_JOB_MEMORY_H
#define CUVET_PLUGIN_DRIVER_JOB_MEMORY_H

#include "plugin/clang.h"

namespace cuvet
{

// A locked temporary file that the jobs of one compile share. The last job removes it. When there is one job, or the
// file cannot be had, nothing is remembered.
class JobMemory
{
  public:
    // `compile` tells this compile from the others that the same driver runs.
    JobMemory(llvm::StringRef compile, size_t job_count);
    JobMemory(const JobMemory &) = delete;
    JobMemory &operator=(const JobMemory &) = delete;
    ~JobMemory();

    // What the job before left; empty for the first.
    const std::string &recall() const;
    void leave(llvm::StringRef text);
    // For when no other job will run.
    void discard();

  private:
    std::string path, earlier;
    int descriptor = -1;
    size_t jobs_left;
};

} // namespace cuvet

#endif
