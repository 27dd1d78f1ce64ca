// Imports a model's images as textures that the scene owns: RGBA8, rows from the bottom up. Each image is decoded once,
// and shared between samplers.
#pragma once

#include "model/import_state.h"

enum texture_usage : int {
    TEXTURE_USAGE_COLOR, // sRGB; all other usages are linear
    TEXTURE_USAGE_DATA,
    TEXTURE_USAGE_OPACITY, // the alpha channel, or luma if the image is opaque
    TEXTURE_USAGE_BUMP,    // a normal map, or a height map that is converted to one
};

enum source_channel : int { SOURCE_DEFAULT, SOURCE_RED, SOURCE_GREEN, SOURCE_BLUE, SOURCE_ALPHA, SOURCE_LUMA };

// A zeroed struct changes nothing.
struct texel_conversion {
    enum source_channel source_channel; // of a scalar or height map
    float black_offset, white_offset;   // added to the values 0 and 1, and interpolated between them
};

struct texture_request {
    const char *name;            // file name, or the identifier of an embedded image
    struct byte_buffer embedded; // encoded image, borrowed; `items` is nullptr for an external file
    const char *referrer_path;   // a file whose directory is searched before the model's, or nullptr
    enum texture_usage usage;
    struct texel_conversion conversion;
    struct sampler sampler;
};

// Sets `*texture`, to nullptr if the file is missing and the import request allows that.
[[nodiscard]] bool rf_import_texture(struct importer *importer, struct texture_request request,
                                     const struct texture **texture);
// Decodes the requests' images on several cores, so that rf_import_texture finds them in its cache. An image that fails
// is left to that function, which reports the error.
void rf_import_decode_textures(struct importer *importer, const struct texture_request *requests, size_t count);
// Returns the mode that suits the alpha channel of `texture`, which may be nullptr.
enum blend_mode rf_import_infer_blend_mode(const struct texture *texture);
