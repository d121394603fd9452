// ccache repeats a compile's warnings until something changes that the preprocessor read, and reads no dependency file
// unless it is in depend mode. Clang calls no plugin when it only preprocesses, but it does load them. So as the run
// that ccache starts for its own use ends, this names the configuration in that run's output, as if it had been
// included.
#include "plugin/driver/arguments.h"
#include "plugin/driver/command_line.h"

#include <llvm/Support/Path.h>

#include <cinttypes>
#include <unistd.h>

extern "C" {
#include "support/file.h"
#include "support/inputs.h"
}

using llvm::StringRef;

namespace cuvet
{
namespace
{

class ConfigurationMarker
{
  public:
    ConfigurationMarker()
    {
        // The driver runs a lone job in its own process.
        const pid_t driver = program_of(getppid()) == program_of(getpid()) ? getppid() : getpid();
        if (llvm::sys::path::filename(program_of(parent_of(driver))) != "ccache")
            return;
        // ccache ends that command with `-E -o OUTPUT SOURCE`; its later releases end it with `-E SOURCE`.
        const std::vector<std::string> words = command_line_of(driver);
        const size_t count = words.size();
        const bool is_printed = count > 2 && words[count - 2] == "-E";
        if (!is_printed && (count < 4 || words[count - 4] != "-E" || words[count - 3] != "-o"))
            return;
        Arguments arguments;
        for (StringRef word : words)
            if (word.consume_front("-fplugin-arg-cuvet-config="))
                arguments.config_path = word;
        Arena arena{};
        if (const char *path = config_path_for(arguments, path_resolve(&arena, words.back().c_str()), &arena)) {
            output = is_printed ? "/dev/stdout" : words[count - 2];
            marker = arena_format(&arena, "\n# 1 \"%s\"\n// %" PRIx64 "\n", path, inputs_stamp_file(INPUT_USER, path));
        }
        arena_release(&arena);
    }
    ConfigurationMarker(const ConfigurationMarker &) = delete;
    ConfigurationMarker &operator=(const ConfigurationMarker &) = delete;

    // Only ccache reads the output.
    ~ConfigurationMarker()
    {
        FILE *stream = !output.empty() && access(output.c_str(), W_OK) == 0 ? fopen(output.c_str(), "a") : nullptr;
        if (!stream)
            return;
        (void)fputs(marker.c_str(), stream);
        (void)fclose(stream);
    }

  private:
    std::string output, marker;
};

const ConfigurationMarker configuration_marker;

} // namespace
} // namespace cuvet
