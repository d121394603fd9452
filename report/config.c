#include "report/config.h"

#include "ir/gpu.h"
#include "report/json.h"
#include "support/file.h"

#include <fnmatch.h>
#include <string.h>

#define CONFIG_NAME ".cuvet.json"

static Config defaults(RuleTable table)
{
    Config config = {.table = table, .effort = 1};
    for (size_t i = 0; i < table.count; i++)
        config.rules |= (uint64_t)!table.at(i)->off_by_default << i;
    return config;
}

static void switch_rule(Config *config, size_t index, bool on)
{
    config->rules = (config->rules & ~(UINT64_C(1) << index)) | (uint64_t)on << index;
}

static bool unknown_rule(RuleTable table, const char *id, Error *error)
{
    Arena scratch = {0};
    const char *known = "";
    for (size_t i = 0; i < table.count; i++)
        known = arena_format(&scratch, "%s%s%s", known, i ? ", " : "", table.at(i)->id);
    error_set(error, "unknown rule '%s'; the rules are %s", id, known);
    arena_release(&scratch);
    return false;
}

bool config_switch_rules(Config *config, const char *list, bool on, Error *error)
{
    Arena scratch = {0};
    char *rest = arena_string(&scratch, list);
    bool known = true;
    for (const char *id; known && (id = strsep(&rest, ","));) {
        id += strspn(id, " ");
        int index = rule_table_find(config->table, id);
        if (strcmp(id, "all") == 0)
            for (size_t i = 0; i < config->table.count; i++)
                switch_rule(config, i, on);
        else if (index >= 0)
            switch_rule(config, (size_t)index, on);
        else
            known = unknown_rule(config->table, id, error);
    }
    arena_release(&scratch);
    return known;
}

static bool read_rules(json_t *rules, Config *config, Error *error)
{
    static const char *const switches[] = {"off", "on"};
    if (!json_is_object(rules))
        return error_set(error, "'rules' must be an object, such as {\"unchecked-launch\": \"on\"}");
    const char *id;
    json_t *setting;
    json_object_foreach(rules, id, setting) {
        int index = rule_table_find(config->table, id);
        if (index < 0)
            return unknown_rule(config->table, id, error);
        int level = json_choice(setting, level_names, COUNT(level_names));
        int on = json_choice(setting, switches, COUNT(switches));
        if (level < 0 && on < 0)
            return error_set(error, "'%s' in 'rules' must be \"off\", \"on\", \"note\", \"warning\" or \"error\"", id);
        switch_rule(config, (size_t)index, on != 0);
        config->levels[index] = level < 0 ? LEVEL_OF_GRADE : (Level)level;
    }
    return true;
}

static bool is_text_list(const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!json_string_length(json_array_get(list, i)))
            return false;
    return json_is_array(list);
}

static bool read_architectures(Arena *arena, const json_t *list, Config *config, Error *error)
{
    if (!is_text_list(list))
        return error_set(error, "'architectures' must be a list of names, such as [\"sm_80\", \"sm_90\"]");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *name = json_string_value(json_array_get(list, i));
        if (!gpu_find(name))
            return error_set(error, "unknown architecture '%s' in 'architectures'", name);
        LIST_PUSH(arena, config->architectures, arena_string(arena, name));
    }
    return true;
}

static bool read_exclusions(Arena *arena, const json_t *list, Config *config, Error *error)
{
    if (!is_text_list(list))
        return error_set(error, "'exclude' must be a list of paths, such as [\"third_party\"]");
    for (size_t i = 0; i < json_array_size(list); i++) {
        char *pattern = arena_string(arena, json_string_value(json_array_get(list, i)));
        if (*pattern == '/')
            return error_set(error, "'%s' in 'exclude' must be relative to the configuration's folder", pattern);
        for (size_t end = strlen(pattern); pattern[end - 1] == '/'; end--)
            pattern[end - 1] = '\0';
        LIST_PUSH(arena, config->excluded, pattern + (strncmp(pattern, "./", 2) == 0 ? 2 : 0));
    }
    return true;
}

static bool set_effort(Config *config, const char *name, double effort, Error *error)
{
    config->effort = effort;
    return (effort >= CONFIG_LEAST_EFFORT && effort <= CONFIG_MOST_EFFORT) ||
           error_set(error, "%s must be a number from %g to %g", name, CONFIG_LEAST_EFFORT, CONFIG_MOST_EFFORT);
}

bool config_set_effort(Config *config, const char *name, const char *text, Error *error)
{
    return set_effort(config, name, decimal_value(text), error);
}

static bool read_setting(Arena *arena, const char *key, json_t *value, Config *config, Error *error)
{
    if (strcmp(key, "version") == 0)
        return json_integer_value(value) == CONFIG_VERSION ||
               error_set(error, "'version' must be the number %d for this cuvet", CONFIG_VERSION);
    if (strcmp(key, "rules") == 0)
        return read_rules(value, config, error);
    if (strcmp(key, "architectures") == 0)
        return read_architectures(arena, value, config, error);
    if (strcmp(key, "exclude") == 0)
        return read_exclusions(arena, value, config, error);
    if (strcmp(key, "effort") == 0)
        return set_effort(config, "'effort'", json_number_value(value), error);
    if (strcmp(key, "latent") == 0) {
        config->latent = json_is_true(value);
        return json_is_boolean(value) || error_set(error, "'latent' must be true or false");
    }
    if (strcmp(key, "maxTensorElements") == 0) {
        config->max_tensor_elements = json_integer_value(value);
        return config->max_tensor_elements > 0 ||
               error_set(error, "'maxTensorElements' must be a whole number above 0");
    }
    return error_set(
        error,
        "unknown key '%s'; the keys are version, rules, latent, effort, architectures, exclude and maxTensorElements",
        key);
}

bool config_parse(Arena *arena, RuleTable table, const char *text, size_t size_bytes, Config *config, Error *error)
{
    *config = defaults(table);
    json_t *document = json_parse(text, size_bytes, error), *value;
    bool valid = document != NULL;
    const char *key;
    json_object_foreach(document, key, value)
        valid = valid && read_setting(arena, key, value, config, error);
    if (valid && !json_object_get(document, "version"))
        valid = error_set(error, "'version' is missing; start from {\"version\": %d}", CONFIG_VERSION);
    json_decref(document);
    return valid;
}

// The nearest folder, from `folder` upwards, that holds `name`.
static const char *find_upwards(Arena *arena, const char *folder, const char *name)
{
    while (!file_exists(path_join(arena, folder, name))) {
        const char *parent = path_folder(arena, folder);
        if (strcmp(parent, folder) == 0)
            return NULL;
        folder = parent;
    }
    return folder;
}

typedef struct {
    const char *current; // folder
    const char *const *files;
    size_t count;
} Search;

static size_t count_inside(const Search *search, const char *folder)
{
    size_t inside = 0;
    for (size_t i = 0; i < search->count; i++)
        inside += path_inside(folder, search->files[i]) != NULL;
    return inside;
}

// The project that the user stands in wins, so that a vendored copy's own marker does not.
static const char *find_project(Arena *arena, const Search *search, const char *marker)
{
    const char *here = find_upwards(arena, search->current, marker);
    if (!search->count || (here && count_inside(search, here)))
        return here;
    const char *best = NULL;
    for (size_t i = 0; i < search->count; i++) {
        const char *found = find_upwards(arena, path_folder(arena, search->files[i]), marker);
        if (found && (!best || strcmp(found, best) < 0))
            best = found;
    }
    return best;
}

static const char *common_folder(Arena *arena, const Search *search)
{
    if (count_inside(search, search->current) == search->count)
        return search->current;
    const char *folder = path_folder(arena, search->files[0]);
    while (count_inside(search, folder) < search->count && strlen(folder) > 1)
        folder = path_folder(arena, folder);
    return folder;
}

bool config_load(Arena *arena, RuleTable table, const char *path, const char *const *files, size_t file_count,
                 Config *config, Error *error)
{
    const Search search = {path_resolve(arena, "."), files, file_count};
    const char *home = find_project(arena, &search, CONFIG_NAME), *repository = find_project(arena, &search, ".git");
    if (!path && home)
        path = path_join(arena, home, CONFIG_NAME);
    *config = defaults(table);
    if (path) {
        Error cause;
        size_t size_bytes;
        const char *text = file_read(arena, path, &size_bytes, error);
        if (!text)
            return false;
        if (!config_parse(arena, table, text, size_bytes, config, &cause))
            return error_set(error, "%s: %s", path, cause.message);
        config->path = path_join(arena, path_resolve(arena, path_folder(arena, path)), path_name(path));
    }
    config->root = repository ? repository : home;
    if (!config->root)
        config->root = common_folder(arena, &search);
    return true;
}

bool config_excludes(const Config *config, const char *file)
{
    if (!config->excluded.count || !config->path || !file)
        return false;
    size_t folder_bytes = (size_t)(path_name(config->path) - config->path);
    if (strncmp(file, config->path, folder_bytes) != 0)
        return false;
    for (size_t i = 0; i < config->excluded.count; i++) {
        const char *pattern = config->excluded.items[i], *path = file + folder_bytes;
        // A `*` crosses folders, so "**/" differs from it only in also matching none.
        if (fnmatch(pattern, path, FNM_LEADING_DIR) == 0 ||
            (strncmp(pattern, "**/", 3) == 0 && fnmatch(pattern + 3, path, FNM_LEADING_DIR) == 0))
            return true;
    }
    return false;
}
