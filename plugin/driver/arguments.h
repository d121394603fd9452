// The plugin's arguments: -fplugin-arg-cuvet-KEY[=VALUE].
#ifndef CUVET_PLUGIN_DRIVER_ARGUMENTS_H
#define CUVET_PLUGIN_DRIVER_ARGUMENTS_H

#include "plugin/clang.h"

extern "C" {
#include "report/config.h"
}

namespace cuvet
{

struct Arguments {
    std::string sarif_folder;
    std::string config_path;
    std::string effort;
    std::vector<std::string> architectures;
    std::vector<std::pair<std::string, bool>> switches; // lists of rules, on or off, in the order given
    bool latent = false;
    double limit_seconds = 300;

    // With either of these, nothing is analysed.
    std::string ir_path;
    std::string inputs_path;
    bool is_lenient = false;
    bool is_host_side = false;
    std::vector<std::string> shared_headers; // see plugin/driver/shared_headers.h
};

// On false, `error` names the argument at fault.
bool parse_arguments(llvm::ArrayRef<std::string> words, Arguments &out, Error *error);
// The configuration of the project that holds `file`, with the arguments applied.
bool load_config(const Arguments &arguments, const char *file, Arena *arena, Config *config, Error *error);
// The file that load_config reads; NULL when there is none, or it is wrong.
const char *config_path_for(const Arguments &arguments, const char *file, Arena *arena);

} // namespace cuvet

#endif
