#include "glsl/image_channel.h"

#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "scene/input.h"
#include "scene/texture_file.h"

static constexpr int CUBE_FACE_COUNT = 6;

static const char *get_override_path(const struct image_shader_loader *loader, int channel_index) {
    return channel_index < CHANNEL_FLAG_COUNT ? loader->request.channel_paths[channel_index] : nullptr;
}

enum uniform_type rf_image_channel_get_default_type(const struct image_shader_loader *loader, int channel_index) {
    return get_override_path(loader, channel_index) && strstr(get_override_path(loader, channel_index), "{}")
               ? UNIFORM_CUBE
               : UNIFORM_TEXTURE;
}

// Replaces "{}" with the face's name, in the first naming convention whose first face exists. Without "{}", follows
// Shadertoy: `path` is face 0, and the other faces have the suffixes _1 to _5. The caller frees the result.
static char *format_face_path(const char *path, int face) {
    static const char *const names[][CUBE_FACE_COUNT] = {{"e", "w", "u", "d", "n", "s"},
                                                         {"east", "west", "up", "down", "north", "south"},
                                                         {"px", "nx", "py", "ny", "pz", "nz"},
                                                         {"posx", "negx", "posy", "negy", "posz", "negz"}};
    const char *placeholder = strstr(path, "{}");
    if (!placeholder)
        return face ? rf_string_format("%.*s_%d.%s", (int)(rf_path_get_extension(path) - path) - 1, path, face,
                                       rf_path_get_extension(path))
                    : rf_string_duplicate(path);
    for (size_t convention = 0;; convention++) {
        char *first_path =
            rf_string_format("%.*s%s%s", (int)(placeholder - path), path, *names[convention], placeholder + 2);
        bool found = rf_path_exists(first_path);
        free(first_path);
        if (found || convention + 1 == ARRAY_SIZE(names))
            return rf_string_format("%.*s%s%s", (int)(placeholder - path), path, names[convention][face],
                                    placeholder + 2);
    }
}

static bool channel_file_exists(const struct scene *scene, const char *path, enum uniform_type type) {
    char *first_path = type == UNIFORM_CUBE ? format_face_path(path, 0) : rf_string_duplicate(path);
    rf_input_watch_path(scene, first_path);
    bool found = rf_path_exists(first_path) && !rf_path_is_directory(first_path);
    free(first_path);
    return found;
}

// Tries the path as given, then without its leading slash, as for Shadertoy's /media/ files, and then the base name.
// Returns nullptr if none exists. The caller frees the result.
static char *resolve_channel_path(const struct scene *scene, struct channel_binding binding, const char *shader_path) {
    const char *name = binding.file_name, *candidates[] = {name, name + (*name == '/'), rf_path_get_basename(name)};
    for (size_t i = 0; !binding.media_type && i < ARRAY_SIZE(candidates); i++) {
        char *path = rf_path_resolve_sibling(shader_path, candidates[i]);
        if (channel_file_exists(scene, path, binding.type))
            return path;
        free(path);
    }
    return nullptr;
}

static bool load_cube_map(const struct image_shader_loader *loader, const char *path, bool is_top_down,
                          struct texture *texture) {
    texture->is_cube_map = true;
    for (int face = 0; face < CUBE_FACE_COUNT; face++) {
        bool swaps_y_faces = !is_top_down && face / 2 == 1; // a vertical flip exchanges +Y and -Y
        char *face_path = format_face_path(path, swaps_y_faces ? face ^ 1 : face);
        bool ok = rf_texture_load_cube_face(loader->scene, face_path, face, !is_top_down, texture, loader->error);
        free(face_path);
        if (!ok)
            return false;
    }
    return true;
}

// The header of Shadertoy's volume format. Interleaved texels follow it.
struct volume_header {
    char magic[4];
    uint32_t dimensions[3];
    uint8_t channel_count, layout;
    uint16_t format; // 0 for 8-bit channels
};

static bool decode_volume(const struct byte_buffer *file, const char *path, struct texture *texture,
                          struct rf_error *error) {
    constexpr uint32_t MAX_VOLUME_DIMENSION = 256;
    struct volume_header header = {};
    rf_memory_move(&header, file->items, MIN(file->count, sizeof header));
    size_t texel_count = 1;
    for (int axis = 0; axis < 3; axis++)
        texel_count *= header.dimensions[axis] <= MAX_VOLUME_DIMENSION ? header.dimensions[axis] : 0;
    if (!texel_count || !header.channel_count || header.channel_count > 4 || header.format ||
        file->count != sizeof header + texel_count * header.channel_count)
        return FAIL(error, RF_ERROR_UNSUPPORTED_FORMAT,
                    "%s is not an 8-bit Shadertoy volume of up to %u texels per side", path, MAX_VOLUME_DIMENSION);
    texture->width = (int)header.dimensions[0];
    texture->height = (int)header.dimensions[1];
    texture->depth = (int)header.dimensions[2];
    texture->pixels = rf_memory_alloc_zeroed(texel_count, 4);
    for (size_t i = 0; i < texel_count; i++) {
        texture->pixels[4 * i + 3] = UINT8_MAX;
        memcpy(texture->pixels + 4 * i, file->items + sizeof header + i * header.channel_count, header.channel_count);
    }
    return true;
}

static bool load_volume_texture(const struct image_shader_loader *loader, const char *path, struct texture *texture) {
    struct byte_buffer file = {};
    bool ok = rf_input_read_file(loader->scene, path, &file, loader->error);
    if (ok)
        ok = decode_volume(&file, path, texture, loader->error);
    LIST_FREE(file);
    return ok;
}

static bool load_texture_2d(const struct image_shader_loader *loader, const char *path, bool is_top_down,
                            struct texture *texture) {
    if (!rf_texture_load(loader->scene, path, texture, loader->error))
        return false;
    if (is_top_down) {
        struct image image = {
            .width = texture->width, .height = texture->height, .channel_count = 4, .pixels = texture->pixels};
        texture->pixels = rf_memory_realloc(nullptr, rf_image_get_sample_count(&image), 1);
        rf_texture_copy_rows(texture->pixels, &image, true);
        rf_image_finish(&image);
    }
    return true;
}

static void keep_red_channel(struct texture *texture) {
    for (size_t i = 0; i < (size_t)texture->width * (size_t)texture->height; i++)
        memcpy(texture->pixels + 4 * i + 1, (uint8_t[]){0, 0, UINT8_MAX}, 3);
}

// A keyboard has a column for each key code, and rows for the keys that are down, just pressed and toggled.
static void fill_with_black(struct texture *texture, bool is_keyboard) {
    texture->width = is_keyboard ? 256 : 1;
    texture->height = is_keyboard ? 3 : 1;
    texture->pixels = rf_memory_alloc_zeroed((size_t)texture->width * (size_t)texture->height, 4);
    keep_red_channel(texture);
}

static bool report_missing_input(const struct image_shader_loader *loader, struct channel_binding binding,
                                 int channel_index, const char *shader_path, const char *display_name) {
    char remedy[64] = "";
    if (channel_index < CHANNEL_FLAG_COUNT)
        snprintf(remedy, sizeof remedy, "supply it with --channel%d %s", channel_index,
                 binding.type == UNIFORM_CUBE ? "'FACE_{}.png'" : "FILE");
    if (binding.media_type)
        return FAIL(loader->error, RF_ERROR_UNSUPPORTED_FEATURE,
                    "%s: %s is %s, which is not supported; an image can replace it%s%s", shader_path, display_name,
                    binding.media_type, *remedy ? ": " : "", remedy);
    return FAIL(
        loader->error, RF_ERROR_FILE_NOT_FOUND,
        "%s: %s needs %s, which does not exist locally and is never downloaded; %s%ssave it next to the shader as %s",
        shader_path, display_name, binding.file_name, remedy, *remedy ? ", or " : "",
        rf_path_get_basename(binding.file_name));
}

bool rf_image_channel_load(const struct image_shader_loader *loader, struct channel_binding binding, int channel_index,
                           const char *shader_path, const char *display_name, struct channel *channel) {
    struct texture *texture = rf_scene_add_texture(loader->scene);
    *texture = (struct texture){.index = texture->index,
                                .is_linear = !binding.is_srgb,
                                .uses_driver_mipmaps = true,
                                .sampler = binding.sampler};
    *channel = (struct channel){.kind = CHANNEL_TEXTURE,
                                .texture = texture,
                                .is_srgb = binding.is_srgb,
                                .reported_size = channel->reported_size};
    char *path = get_override_path(loader, channel_index)
                     ? rf_string_duplicate(get_override_path(loader, channel_index))
                 : binding.kind == BINDING_FILE ? resolve_channel_path(loader->scene, binding, shader_path)
                                                : nullptr;
    if (!path && (binding.kind == BINDING_BLACK || binding.kind == BINDING_KEYBOARD)) {
        fill_with_black(texture, binding.kind == BINDING_KEYBOARD);
        if (binding.kind == BINDING_BLACK && channel->reported_size == REPORTED_SIZE_ACTUAL)
            channel->reported_size = REPORTED_SIZE_ZERO;
        return true;
    }
    bool ok = !path ? report_missing_input(loader, binding, channel_index, shader_path, display_name)
              : binding.type == UNIFORM_CUBE   ? load_cube_map(loader, path, binding.is_top_down, texture)
              : binding.type == UNIFORM_VOLUME ? load_volume_texture(loader, path, texture)
                                               : load_texture_2d(loader, path, binding.is_top_down, texture);
    if (ok && binding.is_red_only)
        keep_red_channel(texture);
    free(path);
    return ok;
}
