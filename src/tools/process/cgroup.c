#include "process/cgroup.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"

// A line of mountinfo; see proc(5). The strings point into the line.
struct mount {
    const char *root; // the directory of the file system that appears at `mount_point`
    const char *mount_point, *type, *options;
};

double rf_cgroup_read_number(const char *directory, const char *name, const char *label) {
    char text[4096] = {}, *path = rf_path_join(directory, name);
    rf_file_read_prefix(path, text, sizeof text - 1);
    free(path);
    const char *found = strstr(text, label);
    double number = found ? strtod(found + strlen(label), nullptr) : 0;
    return number > 0 ? number : INFINITY;
}

static struct string_list read_lines(const char *directory, const char *name) {
    struct string_list lines = {};
    char *path = rf_path_join(directory, name), *line = nullptr;
    FILE *file = fopen(path, "re");
    for (size_t capacity = 0; file && getline(&line, &capacity, file) > 0;)
        LIST_PUSH(lines, rf_string_format("%.*s", (int)strcspn(line, "\n"), line));
    if (file)
        fclose(file);
    free(line);
    free(path);
    return lines;
}

// Decodes escapes such as \040 in place. Returns `text`.
static char *decode_octal_escapes(char *text) {
    char *output = text;
    for (const char *input = text; *input; input++)
        if (*input == '\\' && strspn(input + 1, "01234567") >= 3) {
            *output++ = (char)((input[1] - '0') * 64 + (input[2] - '0') * 8 + input[3] - '0');
            input += 3;
        } else {
            *output++ = *input;
        }
    *output = 0;
    return text;
}

static bool parse_mount(char *line, struct mount *mount) {
    char *fields[5], *tail = strstr(line, " - ");
    if (!tail)
        return false;
    *tail = 0;
    tail += strlen(" - ");
    for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
        fields[i] = strsep(&line, " ");
    mount->type = strsep(&tail, " ");
    strsep(&tail, " "); // the source
    mount->options = tail;
    if (!fields[4] || !tail)
        return false;
    mount->root = decode_octal_escapes(fields[3]);
    mount->mount_point = decode_octal_escapes(fields[4]);
    return true;
}

// Returns true if the comma-separated `list` has the first `length` characters of `item` as one item.
static bool has_list_item(const char *list, const char *item, size_t length) {
    for (; *list; list += strcspn(list, ","), list += *list == ',')
        if (strcspn(list, ",") == length && strncmp(list, item, length) == 0)
            return true;
    return false;
}

// Returns the process's path in the hierarchy of `mount`, or nullptr. A membership is "ID:CONTROLLERS:PATH", and that
// of v2 has no controllers.
static const char *find_cgroup_path(const struct string_list *memberships, const struct mount *mount) {
    LIST_FOR_EACH (membership, *memberships) {
        const char *separator = strchr(*membership, ':'), *path = separator ? strchr(separator + 1, ':') : nullptr;
        if (!path)
            continue;
        size_t length = strcspn(separator + 1, ",:");
        bool is_v2 = length == 0;
        if (strcmp(mount->type, is_v2 ? "cgroup2" : "cgroup") == 0 &&
            (is_v2 || has_list_item(mount->options, separator + 1, length)))
            return path + 1;
    }
    return nullptr;
}

static void apply_cgroup_limits(struct cgroup_limits *limits, const char *directory, bool is_v2) {
    static const char *const memory_files[][3] = {{"memory.limit_in_bytes"}, {"memory.max", "memory.high"}};
    for (const char *const *name = memory_files[is_v2]; *name; name++)
        limits->memory_bytes = fmin(limits->memory_bytes, rf_cgroup_read_number(directory, *name, ""));
    double quota = rf_cgroup_read_number(directory, is_v2 ? "cpu.max" : "cpu.cfs_quota_us", "");
    if (isinf(quota))
        return;
    double period = rf_cgroup_read_number(directory, is_v2 ? "cpu.max" : "cpu.cfs_period_us", is_v2 ? " " : "");
    limits->core_count = fmin(limits->core_count, quota / period);
}

// A container may mount only a subtree of the hierarchy. If that lacks `path`, only its root's limits are read.
static void apply_hierarchy_limits(struct cgroup_limits *limits, const struct mount *mount, const char *path) {
    bool is_v2 = strcmp(mount->type, "cgroup2") == 0;
    size_t root_length = strcmp(mount->root, "/") == 0 ? 0 : strlen(mount->root);
    bool is_visible = strncmp(path, mount->root, root_length) == 0 && path[root_length] == '/' && !strstr(path, "/../");
    char *directory = rf_string_format("%s%s", mount->mount_point, is_visible ? path + root_length : "");
    for (; strlen(directory) > strlen(mount->mount_point); *strrchr(directory, '/') = 0)
        apply_cgroup_limits(limits, directory, is_v2);
    apply_cgroup_limits(limits, directory, is_v2);
    free(directory);
}

static bool has_limit_files(const struct mount *mount) {
    return strcmp(mount->type, "cgroup2") == 0 || has_list_item(mount->options, "cpu", strlen("cpu")) ||
           has_list_item(mount->options, "memory", strlen("memory"));
}

struct cgroup_limits rf_cgroup_read_limits(const char *process_directory) {
    struct cgroup_limits limits = {.core_count = INFINITY, .memory_bytes = INFINITY};
    struct string_list memberships = read_lines(process_directory, "cgroup");
    struct string_list mounts = read_lines(process_directory, "mountinfo");
    LIST_FOR_EACH (line, mounts) {
        struct mount mount;
        if (!parse_mount(*line, &mount) || !has_limit_files(&mount))
            continue;
        const char *path = find_cgroup_path(&memberships, &mount);
        if (path)
            apply_hierarchy_limits(&limits, &mount, path);
    }
    rf_string_list_finish(&mounts);
    rf_string_list_finish(&memberships);
    return limits;
}
