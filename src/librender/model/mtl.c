#include "model/mtl.h"

#include <ctype.h>
#include <string.h>

#include "image/image.h"
#include "model/resolver.h"

static constexpr char WHITESPACE[] = " \t";

// If the next token is in `choices`, advances `*cursor` past it and returns its index; otherwise returns -1. A nullptr
// `choices` matches any token.
static int consume_token(const char **cursor, const char *const *choices) {
    size_t length = strcspn(*cursor, WHITESPACE);
    char *token = rf_string_format("%.*s", (int)length, *cursor);
    int choice = choices ? rf_string_find_choice(token, choices) : 0;
    free(token);
    if (choice >= 0)
        *cursor += length + strspn(*cursor + length, WHITESPACE);
    return choice;
}

// Consumes up to `max_count` numbers, and stores the first two.
static void parse_floats(const char **cursor, vec2s *values, int max_count) {
    for (int i = 0; i < max_count; i++) {
        char *end = nullptr;
        float number = strtof(*cursor, &end);
        if (end == *cursor || !strspn(end, WHITESPACE) || !isfinite(number)) // a file name may start with digits
            return;
        if (i < 2)
            values->raw[i] = number;
        *cursor = end + strspn(end, WHITESPACE);
    }
}

enum map_option : int { SCALE, OFFSET, TURBULENCE, RANGE, BUMP, CLAMP, CHANNEL };
static const char *const map_options[] = {"-s",     "-o",          "-t",      "-mm",     "-bm",
                                          "-clamp", "-imfchan",    "-blendu", "-blendv", "-boost",
                                          "-cc",    "-colorspace", "-texres", "-type",   nullptr};

static void parse_map_option(const char **cursor, enum map_option option, struct mtl_map *map) {
    vec2s arguments = VEC2(1, 1);
    switch (option) {
    case SCALE:
    case OFFSET:
        parse_floats(cursor, option == SCALE ? &map->transform.scale : &map->transform.offset, 3);
        return;
    case TURBULENCE:
        parse_floats(cursor, &arguments, 3);
        return;
    case RANGE:
        arguments.x = 0;
        parse_floats(cursor, &arguments, 2);
        map->conversion.black_offset = arguments.x;
        map->conversion.white_offset = arguments.x + arguments.y - 1;
        return;
    case BUMP:
        parse_floats(cursor, &arguments, 1);
        map->bump_scale = arguments.x;
        return;
    case CLAMP:
        map->clamped = strncasecmp(*cursor, "on", 2) == 0;
        break;
    case CHANNEL:
        map->conversion.source_channel =
            (enum source_channel)(1 + consume_token(cursor, (const char *const[]){"r", "g", "b", "m", "l", nullptr}));
        if (map->conversion.source_channel)
            return;
    }
    consume_token(cursor, nullptr);
}

static const char *parse_map_options(const char *cursor, struct mtl_map *map) {
    for (int option; (option = consume_token(&cursor, map_options)) >= 0;)
        parse_map_option(&cursor, (enum map_option)option, map);
    return cursor;
}

// Maya writes options after the file name, which may contain spaces. Returns the name's length.
static size_t parse_trailing_options(const char *name, struct mtl_map *map) {
    for (const char *space = name; (space = strpbrk(space, WHITESPACE)); space++) {
        struct mtl_map candidate = *map;
        char *options = rf_string_format("%s ", space + 1); // a number must be followed by whitespace
        bool is_suffix = !*parse_map_options(options, &candidate);
        free(options);
        if (is_suffix && !strchr(space, '"') &&
            !(strrchr(space, '.') && isalpha((unsigned char)strrchr(space, '.')[1]))) {
            *map = candidate;
            return (size_t)(space - name);
        }
    }
    return strlen(name);
}

static void parse_map_statement(const char *cursor, struct mtl_material *material) {
    static const char *const keywords[] = {"map_Kd", "map_Ke", "map_emissive", "map_d",    "map_Pr", "map_Pm",
                                           "map_ao", "norm",   "map_Kn",       "map_bump", "bump",   nullptr};
    static const enum material_map keyword_maps[] = {MAP_COLOR,     MAP_EMISSIVE,  MAP_EMISSIVE,  MAP_OPACITY,
                                                     MAP_ROUGHNESS, MAP_METALNESS, MAP_OCCLUSION, MAP_NORMAL,
                                                     MAP_NORMAL,    MAP_NORMAL,    MAP_NORMAL};
    int keyword = consume_token(&cursor, keywords);
    struct mtl_map map = {.transform = UV_IDENTITY, .bump_scale = 1};
    if (keyword < 0)
        return;
    cursor = parse_map_options(cursor, &map);
    if (!*cursor)
        return;
    int name_length = (int)parse_trailing_options(cursor, &map);
    map.file_name = rf_string_trim(rf_string_format("%.*s", name_length, cursor));
    free(material->maps[keyword_maps[keyword]].file_name);
    material->maps[keyword_maps[keyword]] = map;
}

// Stores up to `count` numbers, and repeats the first for those that are absent. Returns false if there is none.
static bool parse_components(const char *text, float *components, int count) {
    char *copy = rf_string_duplicate(text), *cursor = copy;
    rf_string_replace_char(copy, ',', '.'); // exporters that format numbers in the user's locale
    int parsed_count = 0;
    for (char *end = nullptr; parsed_count < count; parsed_count++, cursor = end + (*end == '.')) {
        float number = strtof(cursor, &end);
        if (end == cursor || !isfinite(number))
            break;
        components[parsed_count] = fmaxf(number, 0);
    }
    free(copy);
    for (int i = parsed_count; parsed_count && i < count; i++)
        components[i] = components[0];
    return parsed_count;
}

// Converts CIE XYZ to the sRGB-encoded values of an RGB statement.
static vec3s convert_xyz_color(vec3s xyz) {
    const vec3s rows[] = {VEC3(3.2406F, -1.5372F, -0.4986F), VEC3(-0.9689F, 1.8758F, 0.0415F),
                          VEC3(0.0557F, -0.2040F, 1.0570F)};
    vec3s color;
    for (int i = 0; i < 3; i++)
        color.raw[i] = rf_srgb_from_linear(fmaxf(glms_vec3_dot(rows[i], xyz), 0));
    return color;
}

static void parse_statement(const char *cursor, struct mtl_material *material) {
    enum : int { COLOR, EMISSIVE, SHININESS, OPACITY, TRANSPARENCY };
    static const char *const keywords[] = {"Kd", "Ke", "Ns", "d", "Tr", "Pr", "Pm", nullptr};
    float *const values[] = {material->color.raw, material->emissive.raw, &material->shininess, &material->opacity,
                             &material->opacity,  &material->roughness,   &material->metalness};
    int keyword = consume_token(&cursor, keywords);
    if (keyword < 0) {
        parse_map_statement(cursor, material);
        return;
    }
    consume_token(&cursor, (const char *const[]){"-halo", nullptr});
    bool is_xyz = keyword <= EMISSIVE && consume_token(&cursor, (const char *const[]){"xyz", nullptr}) >= 0;
    vec3s *color = keyword == COLOR ? &material->color : &material->emissive;
    if (keyword <= EMISSIVE)
        material->is_spectral[keyword] = consume_token(&cursor, (const char *const[]){"spectral", nullptr}) >= 0;
    if (keyword <= EMISSIVE && material->is_spectral[keyword])
        return;
    if (!parse_components(cursor, values[keyword], keyword <= EMISSIVE ? 3 : 1))
        material->has_invalid_color |= keyword <= EMISSIVE && *cursor;
    else if (is_xyz)
        *color = convert_xyz_color(*color);
    else if (keyword == TRANSPARENCY)
        material->opacity = 1 - material->opacity;
}

static struct mtl_material *add_material(struct mtl_library *library, const char *path, const char *name) {
    struct mtl_material material = {.name = rf_string_trim(rf_string_duplicate(name)),
                                    .library_path = rf_string_duplicate(path),
                                    .color = VEC3(NAN, NAN, NAN),
                                    .emissive = VEC3(NAN, NAN, NAN),
                                    .shininess = NAN,
                                    .opacity = NAN,
                                    .roughness = NAN,
                                    .metalness = NAN};
    material.normalized_name = rf_resolver_normalize_name(material.name);
    return LIST_ADD(*library, material);
}

void rf_mtl_parse_materials(struct mtl_library *library, const char *path, const char *text) {
    char *lines = rf_string_duplicate(text);
    struct mtl_material *material = nullptr;
    for (char *rest = lines; rest;) {
        const char *cursor = rf_string_trim(strsep(&rest, "\r\n"));
        if (consume_token(&cursor, (const char *const[]){"newmtl", nullptr}) >= 0)
            material = add_material(library, path, cursor);
        else if (material)
            parse_statement(cursor, material);
    }
    free(lines);
}

static const struct mtl_material *find_by_name(const struct mtl_library *library, const char *name,
                                               bool is_normalized) {
    const struct mtl_material *found = nullptr;
    LIST_FOR_EACH (material, *library)
        if (strcmp(is_normalized ? material->normalized_name : material->name, name) == 0 &&
            (!found || strcmp(found->library_path, material->library_path) == 0))
            found = material;
    return found;
}

const struct mtl_material *rf_mtl_find_material(const struct mtl_library *library, const char *name) {
    const struct mtl_material *material = find_by_name(library, name, false);
    if (material)
        return material;
    char *normalized_name = rf_resolver_normalize_name(name);
    material = find_by_name(library, normalized_name, true);
    free(normalized_name);
    return material;
}

void rf_mtl_library_finish(struct mtl_library *library) {
    LIST_FOR_EACH (material, *library) {
        for (enum material_map map = 0; map < MAP_COUNT; map++)
            free(material->maps[map].file_name);
        free(material->name);
        free(material->normalized_name);
        free(material->library_path);
    }
    LIST_FREE(*library);
}
