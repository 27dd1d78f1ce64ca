#include "model/repair.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

#include "base/file.h"

static const char *find_next_line(const char *line) {
    line += strcspn(line, "\r\n");
    return line + strspn(line, "\r\n \t");
}

static bool starts_with_keyword(const char *line, const char *keyword) {
    size_t length = strlen(keyword);
    return strncmp(line, keyword, length) == 0 && (line[length] == ' ' || line[length] == '\t');
}

// If `line` is `keyword` and three finite numbers, sets `position` and returns the remainder; otherwise nullptr.
static const char *parse_position(const char *line, const char *keyword, double position[3]) {
    if (!starts_with_keyword(line, keyword))
        return nullptr;
    const char *cursor = line + strlen(keyword);
    for (int axis = 0; axis < 3; axis++) {
        const char *start = cursor;
        position[axis] = strtod(start, (char **)&cursor);
        if (cursor == start || !isfinite((float)position[axis]))
            return nullptr;
    }
    return cursor;
}

// Returns the bounds of the vertices in a few lines at each of SAMPLE_COUNT evenly spaced file offsets.
static struct aabb estimate_bounds(const struct byte_buffer *file, const char *keyword) {
    constexpr size_t SAMPLE_COUNT = 256;
    constexpr int LINES_PER_SAMPLE = 16;
    struct aabb bounds = AABB_EMPTY;
    for (size_t sample_index = 0; sample_index < SAMPLE_COUNT; sample_index++) {
        const char *line = rf_string_from_buffer(file) + sample_index * file->count / SAMPLE_COUNT;
        double position[3];
        for (int i = 0; i < LINES_PER_SAMPLE && *(line = find_next_line(line)); i++)
            if (parse_position(line, keyword, position))
                rf_aabb_add_point(&bounds, VEC3((float)position[0], (float)position[1], (float)position[2]));
    }
    return bounds;
}

// assimp parses floats, which lack the precision for a small model in survey coordinates. Subtracts the center.
static void recenter_vertices(struct importer *importer, const char *keyword) {
    constexpr float MAX_CENTER_DISTANCE = 100; // in radii; at this distance one float ulp is still 0.01 pixels
    struct bounding_sphere sphere = rf_aabb_get_bounding_sphere(estimate_bounds(&importer->file, keyword));
    if (!(glms_vec3_norm(sphere.center) > MAX_CENTER_DISTANCE * sphere.radius))
        return;
    struct byte_buffer recentered = {};
    for (const char *line = rf_string_from_buffer(&importer->file), *next = nullptr; *line; line = next) {
        double position[3];
        const char *rest = parse_position(line, keyword, position);
        if (rest)
            rf_string_append_format(&recentered, "%s %.9g %.9g %.9g", keyword, position[0] - sphere.center.x,
                                    position[1] - sphere.center.y, position[2] - sphere.center.z);
        rest = rest ? rest : line;
        next = find_next_line(rest);
        rf_byte_buffer_append(&recentered, rest, (size_t)(next - rest));
    }
    LIST_FREE(importer->file);
    importer->file = recentered;
    importer->model->origin = sphere.center;
}

// Copies up to `max_count` tokens of `line`, without any comment, to `output`. Returns the end of the copy.
static char *copy_leading_tokens(char *output, const char *line, int max_count) {
    const char *end = line;
    for (const char *token = line; max_count-- && *token && !strchr("#\r\n", *token); token = end + strspn(end, " \t"))
        end = token + strcspn(token, " \t\r\n#");
    memmove(output, line, (size_t)(end - line));
    return output + (end - line);
}

static constexpr int MAX_VERTEX_TOKENS = 7; // "v", position and RGB

// assimp skips indented lines, and misparses a comment after numbers and a vertex's alpha component.
static void normalize_obj(struct byte_buffer *file) {
    char *output = (char *)file->items;
    for (const char *line = output + strspn(output, " \t\r\n"), *next = nullptr; *line; line = next) {
        size_t length = strcspn(line, "\r\n");
        bool is_last_line = !line[length], is_vertex = starts_with_keyword(line, "v");
        next = find_next_line(line);
        if (is_vertex || (strchr("vflp", *line) && memchr(line, '#', length)))
            output = copy_leading_tokens(output, line, is_vertex ? MAX_VERTEX_TOKENS : INT_MAX);
        else
            output = (char *)memmove(output, line, length) + length;
        if (!is_last_line)
            *output++ = '\n';
    }
    file->count = (size_t)(output - rf_string_from_buffer(file));
    file->items[file->count] = 0;
}

// An OBJ file with only vertices is a point cloud.
static void append_point_elements(struct byte_buffer *file) {
    size_t vertex_count = 0;
    for (const char *line = rf_string_from_buffer(file); *line; line = find_next_line(line)) {
        if (starts_with_keyword(line, "f") || starts_with_keyword(line, "l") || starts_with_keyword(line, "p"))
            return;
        vertex_count += starts_with_keyword(line, "v");
    }
    for (size_t i = 1; i <= vertex_count; i++)
        rf_string_append_format(file, "\np %zu\n", i);
}

// assimp rejects a file in which any solid has no facets. Replaces each such solid with spaces.
static void remove_empty_solids(struct byte_buffer *file) {
    for (const char *line = rf_string_from_buffer(file), *next = nullptr; *line; line = next) {
        next = find_next_line(line);
        if (strncmp(line, "solid", strlen("solid")) != 0 || strncmp(next, "endsolid", strlen("endsolid")) != 0)
            continue;
        next = find_next_line(next);
        memset(file->items + (line - rf_string_from_buffer(file)), ' ', (size_t)(next - line));
    }
}

static bool repair_ascii_stl(struct importer *importer) {
    const char *last_line = "";
    LIST_FOR_EACH (byte, importer->file)
        *byte = (uint8_t)tolower(*byte);
    recenter_vertices(importer, "vertex");
    for (const char *line = rf_string_from_buffer(&importer->file); *line; line = find_next_line(line))
        last_line = line;
    if (strncmp(last_line, "endsolid", strlen("endsolid")) != 0 &&
        strncmp(last_line, "end solid", strlen("end solid")) != 0)
        return FAIL(importer->error, RF_ERROR_FILE_TRUNCATED,
                    "the file is truncated or is not STL: the last line must start with 'endsolid'");
    if (strstr(rf_string_from_buffer(&importer->file), "facet"))
        remove_empty_solids(&importer->file);
    return true;
}

// COLLADA's bind shape matrix is optional, but assimp reads a missing one as all zeros.
static void add_bind_shape_matrices(struct byte_buffer *file) {
    struct byte_buffer repaired = {};
    const char *pending = rf_string_from_buffer(file);
    for (const char *cursor = pending; (cursor = strstr(cursor, "<skin ")) && (cursor = strchr(cursor, '>'));) {
        cursor += 1 + strspn(cursor + 1, " \t\r\n");
        if (strncmp(cursor, "<source", strlen("<source")) != 0)
            continue;
        rf_byte_buffer_append(&repaired, pending, (size_t)(cursor - pending));
        rf_string_append_format(&repaired, "<bind_shape_matrix>1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1</bind_shape_matrix>");
        pending = cursor;
    }
    if (!repaired.count)
        return;
    rf_byte_buffer_append(&repaired, pending, strlen(pending));
    LIST_FREE(*file);
    *file = repaired;
}

// assimp rejects whitespace between a <color> or <float> tag and its number.
static void remove_space_before_numbers(struct byte_buffer *file) {
    const char *text = rf_string_from_buffer(file);
    size_t count = 0;
    for (size_t i = 0; i < file->count; i++) {
        size_t space_length = text[i] == '>' ? strspn(text + i + 1, " \t\r\n") : 0;
        file->items[count++] = file->items[i];
        if (space_length && strspn(text + i + 1 + space_length, "0123456789+-."))
            i += space_length;
    }
    file->count = count;
    file->items[count] = 0;
}

bool rf_repair_file(struct importer *importer) {
    struct byte_buffer *file = &importer->file;
    if (rf_path_has_extension(importer->path, "stl"))
        return repair_ascii_stl(importer);
    if (rf_path_has_extension(importer->path, "dae")) {
        remove_space_before_numbers(file);
        add_bind_shape_matrices(file);
    }
    if (!rf_path_has_extension(importer->path, "obj"))
        return true;
    if (!rf_repair_require_text(file, importer->error))
        return false;
    normalize_obj(file);
    recenter_vertices(importer, "v");
    append_point_elements(file);
    return true;
}

bool rf_repair_require_text(const struct byte_buffer *file, struct rf_error *error) {
    size_t text_length = strlen(rf_string_from_buffer(file));
    for (size_t i = text_length; i < file->count; i++) // some tools pad a file with zeros
        if (file->items[i])
            return FAIL(error, RF_ERROR_UNSUPPORTED_FORMAT,
                        "found a NUL byte at offset %zu; save the file as UTF-8 text", text_length);
    return true;
}
