#include "report/config.h"
#include "tests/fuzz/fuzz.h"
#include "tests/unit/rules.h"

void fuzz_text(Arena *arena, const char *text, size_t size_bytes)
{
    Config config;
    Error error = {0};
    if (!config_parse(arena, SAMPLE_RULES, text, size_bytes, &config, &error)) {
        REQUIRE(*error.message);
        config_switch_rules(&config, text, true, &error);
    }
    REQUIRE(config.rules >> SAMPLE_RULES.count == 0);
    config.path = "/top/.cuvet.json";
    config_excludes(&config, "/top/vendor/a.cu");
    REQUIRE(!config_excludes(&config, "/elsewhere/a.cu"));
}
