// Textures for materials, skies and shaders: RGBA8 with straight alpha and rows from bottom to top, sRGB-encoded unless
// is_linear or is_hdr. A cube map stores its six faces consecutively, in OpenGL's order and orientation. A texture owns
// its pixels unless borrows_pixels is set.
#pragma once

#include <string.h>

#include "base/memory.h"
#include "scene/vector_math.h"

enum wrap_mode : int { WRAP_REPEAT, WRAP_CLAMP, WRAP_MIRROR };
enum mipmap_mode : int { MIPMAP_LINEAR, MIPMAP_NEAREST, MIPMAP_NONE };

// A zero-initialized sampler repeats and filters trilinearly.
struct sampler {
    enum wrap_mode wrap[2];
    enum mipmap_mode mipmap_mode;
    bool mag_nearest, min_nearest;
};

static inline bool rf_sampler_is_equal(struct sampler a, struct sampler b) {
    return a.wrap[0] == b.wrap[0] && a.wrap[1] == b.wrap[1] && a.mipmap_mode == b.mipmap_mode &&
           a.mag_nearest == b.mag_nearest && a.min_nearest == b.min_nearest;
}

struct texture {
    size_t index; // unique within the scene
    int width, height;
    int depth; // of a 3D texture; otherwise 0
    bool is_cube_map;
    bool is_linear;           // stores linear data instead of sRGB colors
    bool is_hdr;              // each texel is radiance from rf_texture_pack_rgb9e5
    bool uses_driver_mipmaps; // the driver generates the mipmaps, as in a browser
    bool borrows_pixels;      // another texture owns `pixels`
    struct sampler sampler;
    int max_anisotropy; // maximum anisotropic filter taps in a material; 0 means 1
    uint32_t revision;  // incremented when the pixels change
    uint8_t *pixels;
    // Set by map_packing.h:
    uint8_t white_channel_mask;         // a bit for each channel that is 255 throughout the original image
    const struct texture *alpha_source; // if set, the image is opaque and alpha holds a channel of this texture
    int alpha_source_channel;
};

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "red must be the low byte of a texel");
constexpr uint32_t TEXEL_COLOR_BITS = 0xFFFFFF;

// Counts the texels of one face or layer.
static inline size_t rf_texture_count_texels(const struct texture *texture) {
    return (size_t)texture->width * (size_t)texture->height;
}

static inline uint32_t rf_texture_load_texel(const uint8_t *pixels, size_t index) {
    uint32_t texel = 0;
    memcpy(&texel, pixels + 4 * index, sizeof texel);
    return texel;
}

// Returns the next mip level of `pixels`, one face or level of `texture`, averaged in linear space. The caller frees
// the result.
[[nodiscard]] uint8_t *rf_texture_downsample_level(const struct texture *texture, const uint8_t *pixels, int width,
                                                   int height);
// Encodes linear `radiance` as GL_RGB9_E5, clamped to that format's range.
uint32_t rf_texture_pack_rgb9e5(vec3s radiance);
bool rf_texture_has_transparency(const struct texture *texture);
// Returns the unit direction through the center of a cube map texel.
vec3s rf_texture_compute_cube_direction(int face, int column, int row, int size);
