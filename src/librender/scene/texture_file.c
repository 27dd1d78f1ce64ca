#include "scene/texture_file.h"

#include <string.h>

#include "base/cleanup.h"
#include "image/image_file.h"
#include "image/metadata.h"
#include "scene/input.h"

static void expand_rgb_row(uint8_t *destination, const uint8_t *source, size_t width) {
    // A four-byte load of the last pixel would pass the end of the row.
    for (size_t x = 0; x + 1 < width; x++)
        memcpy(destination + 4 * x, &(uint32_t){rf_texture_load_texel(source + 3 * x, 0) | ~TEXEL_COLOR_BITS}, 4);
    memcpy(destination + 4 * (width - 1), source + 3 * (width - 1), 3);
    destination[4 * width - 1] = UINT8_MAX;
}

void rf_texture_copy_rows(uint8_t *destination, const struct image *image, bool flip) {
    size_t width = (size_t)image->width;
    for (int y = 0; y < image->height; y++, destination += 4 * width) {
        const uint8_t *source = rf_image_get_pixel(image, 0, flip ? image->height - 1 - y : y);
        if (image->channel_count == 3)
            expand_rgb_row(destination, source, width);
        else
            memcpy(destination, source, 4 * width);
    }
}

static size_t get_rgba8_size(const struct image *image) {
    return 4 * (size_t)image->width * (size_t)image->height;
}

// Converts float samples to 8 bits with straight alpha. Values above 1 are clipped.
static void quantize_float_image(struct image *image, bool is_linear) {
    size_t channel_count = (size_t)image->channel_count;
    struct image quantized;
    rf_image_init(&quantized, image->width, image->height, image->channel_count);
    for (size_t i = 0; i < rf_image_get_sample_count(image); i += channel_count) {
        const float *pixel = image->pixels_f32 + i;
        float alpha = channel_count == 4 && pixel[3] > 0 ? fminf(pixel[3], 1) : 1;
        for (size_t c = 0; c < channel_count; c++) {
            float value = fminf(fmaxf(c < 3 ? pixel[c] / alpha : pixel[c], 0), 1);
            quantized.pixels[i + c] =
                (uint8_t)(UINT8_MAX * (is_linear || c == 3 ? value : rf_srgb_from_linear(value)) + 0.5F);
        }
    }
    rf_image_replace_pixels(image, quantized);
}

static bool decode_color_image(const struct byte_buffer *file, bool is_linear, struct image *image,
                               struct rf_error *error) {
    if (!rf_image_file_decode_texture(file, image, error))
        return false;
    if (image->type == RF_SAMPLE_F32)
        quantize_float_image(image, is_linear);
    rf_image_convert_sample_type(image, RF_SAMPLE_U8);
    return true;
}

bool rf_texture_decode(const struct byte_buffer *file, struct texture *texture, struct rf_error *error) {
    struct image image;
    if (!decode_color_image(file, texture->is_linear, &image, error))
        return false;
    texture->width = image.width;
    texture->height = image.height;
    texture->pixels = rf_memory_alloc_huge_pages(get_rgba8_size(&image));
    rf_texture_copy_rows(texture->pixels, &image, true);
    rf_image_finish(&image);
    return true;
}

bool rf_texture_load(struct scene *scene, const char *path, struct texture *texture, struct rf_error *error) {
    AUTO_BUFFER struct byte_buffer file = {};
    if (!rf_input_read_file(scene, path, &file, error))
        return false;
    if (!rf_texture_decode(&file, texture, error))
        return FAIL_WITH_CONTEXT(error, "%s", path);
    return true;
}

bool rf_texture_load_cube_face(struct scene *scene, const char *path, int face, bool flip, struct texture *texture,
                               struct rf_error *error) {
    AUTO_BUFFER struct byte_buffer file = {};
    [[gnu::cleanup(rf_image_finish)]] struct image image = {};
    if (!rf_input_read_file(scene, path, &file, error))
        return false;
    if (!decode_color_image(&file, texture->is_linear, &image, error))
        return FAIL_WITH_CONTEXT(error, "%s", path);
    if (face == 0) {
        texture->width = texture->height = image.width;
        texture->pixels = rf_memory_realloc(nullptr, 6, get_rgba8_size(&image));
    }
    if (image.width != texture->width || image.height != texture->width)
        return FAIL(error, RF_ERROR_SIZE_MISMATCH,
                    "%s: the image is %dx%d, expected %dx%d; the faces of a cube map must be squares of one size", path,
                    image.width, image.height, texture->width, texture->width);
    rf_texture_copy_rows(texture->pixels + (size_t)face * get_rgba8_size(&image), &image, flip);
    return true;
}

// Converts an integer RGB image from sRGB, through a table of all its levels.
static void linearize_image(struct image *image) {
    bool is_wide = image->type == RF_SAMPLE_U16;
    size_t max_level = is_wide ? UINT16_MAX : UINT8_MAX;
    float *values = rf_memory_realloc(nullptr, max_level + 1, sizeof *values);
    for (size_t level = 0; level <= max_level; level++)
        values[level] = rf_srgb_to_linear((float)level / (float)max_level);
    struct image linear;
    rf_image_init_with_type(&linear, image->width, image->height, 3, RF_SAMPLE_F32);
    for (size_t i = 0; i < rf_image_get_sample_count(image); i++)
        linear.pixels_f32[i] = values[is_wide ? image->pixels_u16[i] : image->pixels[i]];
    rf_image_replace_pixels(image, linear);
    free(values);
}

static constexpr float MAX_HALF_FLOAT = 65504;

// NaN becomes 0. One such sample would spread over the whole filtered environment.
SIMD_TARGET_CLONES static void clamp_radiance(float *samples, size_t count) {
    for (size_t i = 0; i < count; i++)
        samples[i] = samples[i] > FLT_MAX ? MAX_HALF_FLOAT : samples[i] > 0 ? samples[i] : 0;
}

bool rf_texture_load_panorama(struct scene *scene, const char *path, struct panorama *panorama,
                              struct rf_error *error) {
    AUTO_BUFFER struct byte_buffer file = {};
    [[gnu::cleanup(rf_image_finish)]] struct image image = {};
    if (!rf_input_read_file(scene, path, &file, error))
        return false;
    if (!rf_image_file_decode_texture(&file, &image, error))
        return FAIL_WITH_CONTEXT(error, "%s", path);
    const struct image_attribute *projection =
        image.metadata ? rf_metadata_find_attribute(image.metadata, "environment map type") : nullptr;
    if (projection && strcmp(projection->value, "cube") == 0)
        return FAIL(error, RF_ERROR_UNSUPPORTED_FEATURE,
                    "%s is a cube map; convert it to an equirectangular panorama with: exrenvmap -l IN.exr OUT.exr",
                    path);
    rf_image_set_channel_count(&image, 3);
    if (image.type == RF_SAMPLE_F32)
        clamp_radiance(image.pixels_f32, rf_image_get_sample_count(&image));
    else
        linearize_image(&image);
    *panorama = (struct panorama){.width = image.width, .height = image.height, .radiance = (vec3s *)image.pixels_f32};
    image.pixels = nullptr;
    return true;
}
