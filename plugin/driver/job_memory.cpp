#include "plugin/driver/job_memory.h"

#include <llvm/Support/Path.h>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

extern "C" {
#include "support/inputs.h"
}

using llvm::StringRef;

namespace cuvet
{

// The file is the number of jobs still to come, a newline and the text.
JobMemory::JobMemory(StringRef compile, size_t job_count) : jobs_left(job_count)
{
    if (job_count < 2)
        return;
    llvm::SmallString<128> folder;
    llvm::sys::path::system_temp_directory(true, folder);
    // A process id can come round again; the time at which its entry in /proc was made cannot.
    struct stat status{};
    (void)stat(("/proc/" + std::to_string(getppid())).c_str(), &status);
    const std::string identity = compile.str() + std::to_string(status.st_ctim.tv_sec);
    path = (folder + "/cuvet-" + llvm::Twine(getppid()) + "-" +
            llvm::utohexstr(inputs_stamp_bytes(identity.data(), identity.size())))
               .str();
    descriptor = open(path.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return;
    if (flock(descriptor, LOCK_EX) != 0 || fstat(descriptor, &status) != 0 || status.st_uid != geteuid()) {
        close(std::exchange(descriptor, -1));
        return;
    }
    std::string bytes(static_cast<size_t>(status.st_size), '\0');
    if (read(descriptor, bytes.data(), bytes.size()) != status.st_size)
        return;
    const auto [count, text] = StringRef(bytes).split('\n');
    if (!count.getAsInteger(10, jobs_left))
        earlier = text;
}

JobMemory::~JobMemory()
{
    if (descriptor >= 0)
        close(descriptor);
}

const std::string &JobMemory::recall() const
{
    return earlier;
}

void JobMemory::leave(StringRef text)
{
    const std::string bytes = std::to_string(jobs_left - 1) + "\n" + text.str();
    const auto size_bytes = static_cast<ssize_t>(bytes.size());
    if (descriptor >= 0 && (jobs_left <= 1 || ftruncate(descriptor, 0) != 0 ||
                            pwrite(descriptor, bytes.data(), bytes.size(), 0) != size_bytes))
        discard();
}

void JobMemory::discard()
{
    if (descriptor >= 0)
        (void)unlink(path.c_str());
}

} // namespace cuvet
