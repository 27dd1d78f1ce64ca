// Descriptions of the resources that a command list refers to: textures, geometry and programs. Pointers are borrowed
// unless stated otherwise, and are read when a pass is executed. Image rows run from bottom to top, without padding.
#pragma once

#include "base/string_utils.h"

enum pixel_format : uint8_t {
    PIXEL_RGBA8,
    PIXEL_SRGB8_ALPHA8, // decoded to linear before filtering
    PIXEL_RGB9_E5,
    PIXEL_RGBA16F,
    PIXEL_R32F,
    PIXEL_RGBA32F,
    PIXEL_DEPTH32F,
};

enum sampler_wrap : uint8_t { SAMPLER_REPEAT, SAMPLER_CLAMP, SAMPLER_MIRROR };
enum mip_filter : uint8_t { MIP_FILTER_NONE, MIP_FILTER_NEAREST, MIP_FILTER_LINEAR };

struct sampler_desc {
    enum sampler_wrap wrap_u, wrap_v; // wrap_v also applies to the third axis
    enum mip_filter mip_filter;
    bool mag_nearest, min_nearest;
};

// Identifies a texture from frame to frame. Keys index arrays, so they are small; 0 means none.
typedef uint32_t texture_key;

enum texture_shape : uint8_t { TEXTURE_SHAPE_2D, TEXTURE_SHAPE_CUBE, TEXTURE_SHAPE_3D };

// A texture whose pixels come from CPU memory. The executor uploads it when `version` differs from its own copy's.
struct texture_desc {
    texture_key key;
    uint64_t version;
    enum texture_shape shape;
    enum pixel_format format;
    struct sampler_desc sampler;
    int width, height, depth; // `depth` applies to TEXTURE_SHAPE_3D
    const void *pixels;       // level 0; a cube map has six consecutive faces, in OpenGL's order
    const void *mip_source;   // the argument of resource_provider.downsample_level; nullptr for the driver's mipmaps
    bool is_premultiplied;    // resource_provider.premultiply_alpha supplies level 0 instead of `pixels`
    uint8_t mask_threshold;   // unless 0, the mipmaps derive from what that function returns for this value
};

constexpr int MAX_VERTEX_STREAMS = 2;
constexpr int MAX_VERTEX_ATTRIBUTES = 6;

// The location of an attribute's floats within a vertex stream.
struct attribute_layout {
    uint8_t stream_index, component_count;
    uint16_t offset; // in bytes
};

struct vertex_layout {
    uint16_t strides[MAX_VERTEX_STREAMS];                      // in bytes
    struct attribute_layout attributes[MAX_VERTEX_ATTRIBUTES]; // by shader location; component_count 0 if unused
};

enum primitive_type : uint8_t { PRIMITIVE_TYPE_TRIANGLES, PRIMITIVE_TYPE_LINES, PRIMITIVE_TYPE_POINTS };

// Indexed vertices. Equal `key` and `version` imply equal contents, so an executor may keep them in buffers.
struct geometry_desc {
    uint64_t key, version; // key 0 marks contents that are valid for one frame only
    const struct vertex_layout *layout;
    const void *streams[MAX_VERTEX_STREAMS]; // nullptr disables the stream's attributes
    const uint32_t *indices;                 // nullptr if each draw supplies its own
    uint32_t vertex_count, index_count;
    enum primitive_type primitive_type;
};

enum scalar_type : uint8_t { SCALAR_FLOAT, SCALAR_INT, SCALAR_UINT };

// The type of one element of a uniform. Each scalar takes 32 bits, and matrices are column-major.
struct uniform_shape {
    enum scalar_type scalar_type;
    uint8_t row_count, column_count; // a vector has one column
};

// Identifies a program from frame to frame.
struct program_key {
    uint32_t index; // small, and unique among the programs of one resource_provider
    uint64_t hash;  // equal in the forked processes that need the same program
};

// The names of a user's source files. Line n of files[i] is numbered (first_file_index + i) * line_stride + n.
struct source_file_map {
    const struct string_list *files;
    int first_file_index, line_stride;
};

// Assigns consecutive texture units to a sampler uniform, or to the elements of an array of samplers.
struct sampler_assignment {
    const char *name;
    int first_unit, unit_count;
};

struct program_desc {
    char *vertex_source, *fragment_source; // GLSL, which the receiver frees
    struct source_file_map file_maps[2];   // for compile errors in the user's shaders
    size_t file_map_count;
    const struct sampler_assignment *samplers;
    size_t sampler_count;
    const char *loop_file_name; // if the program includes loop_limit.glsl, the file to report; otherwise nullptr
};

// Supplies the data that is too expensive to put into each command list. The executor asks only on a cache miss.
struct resource_provider {
    const void *context;
    struct program_desc (*describe_program)(const void *context, struct program_key key);
    // Returns the mip level below `pixels`, one face of `width` × `height`. The receiver frees the result.
    void *(*downsample_level)(const void *mip_source, const void *pixels, int width, int height);
    // Returns a 2D texture's level 0, premultiplied; see scene/texture_alpha.h. The receiver frees the result.
    void *(*premultiply_alpha)(const void *mip_source, uint8_t mask_threshold);
};
