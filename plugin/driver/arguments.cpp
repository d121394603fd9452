#include "plugin/driver/arguments.h"

extern "C" {
#include "checks/run.h"
}

using llvm::StringRef;

namespace cuvet
{

constexpr const char *KNOWN =
    "sarif=DIR, arch=LIST, rules=LIST, enable=LIST, disable=LIST, latent, effort=FACTOR, "
    "config=FILE, timeout=SECONDS, ir=FILE, inputs=FILE, shared=HEADER, lenient and host-side";

static RuleTable rule_table()
{
    return {checks_rule_count(), checks_rule};
}

static bool parse_switch(StringRef key, const std::string &list, Arguments &out, Error *error)
{
    if (key == "rules")
        out.switches.emplace_back("all", false);
    out.switches.emplace_back(list, key != "disable");
    Config trial{};
    trial.table = rule_table();
    return config_switch_rules(&trial, list.c_str(), true, error);
}

static bool parse_architectures(StringRef list, Arguments &out, Error *error)
{
    return llvm::all_of(llvm::split(list, ','), [&](StringRef name) {
        return checks_know_architecture(out.architectures.emplace_back(name).c_str(), error);
    });
}

static bool parse_argument(const std::string &word, Arguments &out, Error *error)
{
    const std::pair<StringRef, bool *> flags[] = {
        {"latent", &out.latent}, {"lenient", &out.is_lenient}, {"host-side", &out.is_host_side}};
    for (const auto &[name, flag] : flags)
        if (word == name)
            return *flag = true;
    const auto [key, value] = StringRef(word).split('=');
    const std::pair<StringRef, std::string *> paths[] = {
        {"sarif", &out.sarif_folder}, {"config", &out.config_path}, {"ir", &out.ir_path}, {"inputs", &out.inputs_path}};
    if (!value.empty()) {
        for (const auto &[name, path] : paths)
            if (key == name)
                return !(*path = value).empty();
        if (key == "rules" || key == "enable" || key == "disable")
            return parse_switch(key, value.str(), out, error);
        if (key == "shared")
            return !out.shared_headers.emplace_back(value).empty();
        if (key == "arch")
            return parse_architectures(value, out, error);
        if (key == "effort") {
            Config trial{};
            return config_set_effort(&trial, "'effort'", (out.effort = value).c_str(), error);
        }
        if (key == "timeout")
            return (!value.getAsDouble(out.limit_seconds) && out.limit_seconds > 0) ||
                   error_set(error, "'%s' is not a number of seconds above zero", word.c_str());
    }
    return error_set(error, "unknown argument '%s'; the known ones are %s", word.c_str(), KNOWN);
}

bool parse_arguments(llvm::ArrayRef<std::string> words, Arguments &out, Error *error)
{
    return llvm::all_of(words, [&](const std::string &word) { return parse_argument(word, out, error); });
}

bool load_config(const Arguments &arguments, const char *file, Arena *arena, Config *config, Error *error)
{
    const char *path = arguments.config_path.empty() ? nullptr : arguments.config_path.c_str();
    if (!config_load(arena, rule_table(), path, &file, 1, config, error))
        return false;
    config->latent |= arguments.latent;
    if (!arguments.effort.empty() && !config_set_effort(config, "'effort'", arguments.effort.c_str(), error))
        return false;
    if (!arguments.architectures.empty())
        config->architectures = {};
    for (const std::string &name : arguments.architectures)
        LIST_PUSH(arena, config->architectures, name.c_str());
    return llvm::all_of(arguments.switches, [&](const auto &change) {
        return config_switch_rules(config, change.first.c_str(), change.second, error);
    });
}

const char *config_path_for(const Arguments &arguments, const char *file, Arena *arena)
{
    Config config{};
    Error error;
    return load_config(arguments, file, arena, &config, &error) ? config.path : nullptr;
}

} // namespace cuvet
