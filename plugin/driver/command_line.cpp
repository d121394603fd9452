#include "plugin/driver/command_line.h"

#include "plugin/clang.h"

#include <llvm/Support/CommandLine.h>

namespace cuvet
{

pid_t parent_of(pid_t process)
{
    const auto status = llvm::MemoryBuffer::getFileAsStream("/proc/" + llvm::Twine(process) + "/status");
    llvm::StringRef number = status ? (*status)->getBuffer().split("\nPPid:").second.ltrim() : "";
    pid_t parent = 0;
    return number.consumeInteger(10, parent) ? 0 : parent;
}

std::string program_of(pid_t process)
{
    llvm::SmallString<128> path;
    return llvm::sys::fs::real_path("/proc/" + llvm::Twine(process) + "/exe", path) ? "" : path.str().str();
}

std::vector<std::string> command_line_of(pid_t process)
{
    const auto bytes = llvm::MemoryBuffer::getFileAsStream("/proc/" + llvm::Twine(process) + "/cmdline");
    if (!bytes)
        return {};
    llvm::SmallVector<const char *> words;
    for (const char *word = (*bytes)->getBufferStart(); word < (*bytes)->getBufferEnd(); word += strlen(word) + 1)
        words.push_back(word);
    llvm::BumpPtrAllocator allocator;
    llvm::cl::ExpansionContext expansion(allocator, llvm::cl::TokenizeGNUCommandLine);
    if (llvm::errorToBool(expansion.expandResponseFiles(words)))
        return {};
    return {words.begin(), words.end()};
}

} // namespace cuvet
