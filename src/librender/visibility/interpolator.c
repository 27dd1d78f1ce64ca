#include "visibility/interpolator.h"

#include <string.h>

// The length of a normal without variance.
static constexpr float MIN_NORMAL_LENGTH = 0x1p-20F;

// The scalars that are interpolated. Each group of four is one texel.
enum channel : int {
    CHANNEL_U,
    CHANNEL_NORMAL,
    CHANNEL_V = CHANNEL_NORMAL + 3,
    CHANNEL_COLOR,
    CHANNEL_TANGENT = CHANNEL_COLOR + 4,
    CHANNEL_SECOND_UV = CHANNEL_TANGENT + 4,
    CHANNEL_COUNT = CHANNEL_SECOND_UV + 2,
};

// A channel is at_corner + b1 * along_first + b2 * along_second, for the barycentric coordinates b1 and b2.
struct channel_basis {
    float8 at_corner, along_first, along_second;
};

// A value that is affine in screen space, from the center of a tile's first pixel.
struct screen_plane {
    float8 at_first_pixel, dx, dy;
};

// One primitive and tile in each lane. It holds only vectors.
struct primitive_lanes {
    float8 first_x, first_y, facing;
    int8 is_unshadowed;
    struct screen_plane planes[3]; // 1 / depth, b1 / depth and b2 / depth; if orthographic, the depth, b1 and b2
    struct channel_basis channels[CHANNEL_COUNT];
};

// Returns the end of the channels that the program or the lookups read.
static int get_channel_count(const struct fragment_format *format) {
    if (format->words.second_uv_mask)
        return CHANNEL_COUNT;
    if (format->attribute_mask & 1U << FRAGMENT_TANGENT)
        return CHANNEL_SECOND_UV;
    return format->attribute_mask & 1U << FRAGMENT_COLOR ? CHANNEL_TANGENT : CHANNEL_COLOR;
}

struct interpolator rf_interpolator_make(const struct view *view, const struct surface *surface,
                                         const struct fragment_format *format) {
    struct interpolator interpolator = {.surface = surface,
                                        .attribute_mask = format->attribute_mask,
                                        .texels_per_fragment = 1 +
                                                               (unsigned)__builtin_popcount(format->attribute_mask) +
                                                               rf_fragment_words_count_texels(format->words),
                                        .channel_count = get_channel_count(format),
                                        .shades_quads = format->shades_quads,
                                        .filters_normals = format->filters_normals,
                                        .view = view,
                                        .rays = rf_view_compute_rays(view)};
    if (!surface)
        return interpolator;
    mat4s matrix = surface->item.matrix;
    interpolator.normal_matrix = rf_mat4_compute_normal_matrix(matrix);
    interpolator.tangent_matrix = glms_mat3_scale(glms_mat4_pick3(matrix), 1 / rf_mat4_get_max_scale(matrix));
    interpolator.tangent_sign = rf_mat4_is_mirrored(matrix) ? -1 : 1;
    interpolator.uv_matrix = rf_uv_transform_get_matrix(surface->item.material->uv_transform);
    return interpolator;
}

// Loads four floats from `offset` bytes into each lane's element of `array`.
SIMD_INLINE void gather_floats(const void *array, size_t element_size, size_t offset, const uint32_t indices[8],
                               float8 result[4]) {
    const void *addresses[8];
    for (int i = 0; i < 8; i++)
        addresses[i] = (const uint8_t *)array + offset + indices[i] * element_size;
    rf_float8_load_transposed(addresses, result);
}

SIMD_INLINE void transform_direction(const mat3s *matrix, const float8 direction[3], float length, float8 result[3]) {
    constexpr float min_length_squared = 1e-30F;
    for (int row = 0; row < 3; row++)
        result[row] = matrix->raw[0][row] * direction[0] + matrix->raw[1][row] * direction[1] +
                      matrix->raw[2][row] * direction[2];
    float8 scale = result[0] * result[0] + result[1] * result[1] + result[2] * result[2];
#pragma omp simd
    for (int lane = 0; lane < 8; lane++)
        scale[lane] = length / sqrtf(glm_max(scale[lane], min_length_squared));
    for (int row = 0; row < 3; row++)
        result[row] *= scale;
}

// Does for one vertex in each lane what surface.vert does.
SIMD_INLINE void transform_vertices(const struct interpolator *interpolator, const uint32_t indices[8],
                                    float8 position[3], float8 channels[CHANNEL_COUNT]) {
    const struct item *item = &interpolator->surface->item;
    const struct vertex *vertices = item->mesh->vertices.items;
    const struct vertex_extra *extras = item->mesh->extras.items;
    const vec2s *uv_columns = interpolator->uv_matrix.columns;
    float8 input[8]; // the position, the normal and the UV coordinates
    gather_floats(vertices, sizeof *vertices, 0, indices, input);
    gather_floats(vertices, sizeof *vertices, sizeof(float4), indices, input + 4);
    for (int row = 0; row < 3; row++)
        position[row] = item->matrix.raw[0][row] * input[0] + item->matrix.raw[1][row] * input[1] +
                        item->matrix.raw[2][row] * input[2] + item->matrix.raw[3][row];
    transform_direction(&interpolator->normal_matrix, input + 3, MIN_NORMAL_LENGTH, channels + CHANNEL_NORMAL);
    channels[CHANNEL_U] = uv_columns[0].x * input[6] + uv_columns[1].x * input[7] + uv_columns[2].x;
    channels[CHANNEL_V] = uv_columns[0].y * input[6] + uv_columns[1].y * input[7] + uv_columns[2].y;
    int channel_count = interpolator->channel_count;
    if (channel_count > CHANNEL_COLOR)
        gather_floats(vertices, sizeof *vertices, offsetof(struct vertex, color), indices, channels + CHANNEL_COLOR);
    if (channel_count > CHANNEL_TANGENT) {
        gather_floats(extras, sizeof *extras, 0, indices, input);
        transform_direction(&interpolator->tangent_matrix, input, 1, channels + CHANNEL_TANGENT);
        channels[CHANNEL_TANGENT + 3] = input[3] * interpolator->tangent_sign;
    }
    if (channel_count > CHANNEL_SECOND_UV) {
        gather_floats(extras, sizeof *extras, sizeof *extras - sizeof(float4), indices, input);
        channels[CHANNEL_SECOND_UV] = input[2];
        channels[CHANNEL_SECOND_UV + 1] = input[3];
    }
}

SIMD_INLINE double4 widen_half(const float8 *lanes, size_t half) {
    return __builtin_convertvector(((const float4 *)lanes)[half], double4);
}

SIMD_INLINE void store_half(float8 *lanes, size_t half, const double4 *values) {
    ((float4 *)lanes)[half] = __builtin_convertvector(*values, float4);
}

// Intersects the rays of the tile's pixels with the triangle, in double precision, since its corners may be far away.
// `half` selects four of the lanes.
SIMD_INLINE void compute_planes(const struct view_rays *rays, float8 positions[3][3], size_t half,
                                struct primitive_lanes *lanes) {
    double4 vectors[3][3]; // the two edges and the first corner
    for (int axis = 0; axis < 3; axis++) {
        vectors[2][axis] = widen_half(&positions[0][axis], half);
        for (int edge = 0; edge < 2; edge++)
            vectors[edge][axis] = widen_half(&positions[edge + 1][axis], half) - vectors[2][axis];
    }
    double4 x = widen_half(&lanes->first_x, half), y = widen_half(&lanes->first_y, half), scale = {};
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        const double4 *a = vectors[i], *b = vectors[(i + 1) % 3];
        double4 cross[] = {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
        if (i == 0)
            scale = 1 / (cross[0] * vectors[2][0] + cross[1] * vectors[2][1] + cross[2] * vectors[2][2]);
        double4 dx = (cross[0] * rays->dx[0] + cross[1] * rays->dx[1] + cross[2] * rays->dx[2]) * scale,
                dy = (cross[0] * rays->dy[0] + cross[1] * rays->dy[1] + cross[2] * rays->dy[2]) * scale;
        double4 at_first_pixel =
            (cross[0] * rays->at_origin[0] + cross[1] * rays->at_origin[1] + cross[2] * rays->at_origin[2]) * scale +
            dx * x + dy * y;
        store_half(&lanes->planes[i].at_first_pixel, half, &at_first_pixel);
        store_half(&lanes->planes[i].dx, half, &dx);
        store_half(&lanes->planes[i].dy, half, &dy);
    }
}

// As compute_planes, for parallel rays: Cramer's rule for the offset of a ray's origin from the first corner.
static void compute_orthographic_planes(const struct view_rays *rays, float8 positions[3][3], size_t half,
                                        struct primitive_lanes *lanes) {
    double4 vectors[3][3], offset[3]; // the two edges and the rays' direction
    double4 x = widen_half(&lanes->first_x, half), y = widen_half(&lanes->first_y, half), determinant = {};
    for (int axis = 0; axis < 3; axis++) {
        double4 corner = widen_half(&positions[0][axis], half);
        for (int edge = 0; edge < 2; edge++)
            vectors[edge][axis] = widen_half(&positions[edge + 1][axis], half) - corner;
        vectors[2][axis] = (double4){} + rays->direction[axis];
        offset[axis] = rays->at_origin[axis] + rays->dx[axis] * x + rays->dy[axis] * y - corner;
    }
    for (int i = 0; i < 3; i++) {
        const double4 *a = vectors[i], *b = vectors[(i + 1) % 3];
        double4 cross[] = {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
        if (i == 0)
            determinant = cross[0] * vectors[2][0] + cross[1] * vectors[2][1] + cross[2] * vectors[2][2];
        double4 scale = (i == 0 ? -1 : 1) / determinant;
        double4 at_first_pixel = (cross[0] * offset[0] + cross[1] * offset[1] + cross[2] * offset[2]) * scale,
                dx = (cross[0] * rays->dx[0] + cross[1] * rays->dx[1] + cross[2] * rays->dx[2]) * scale,
                dy = (cross[0] * rays->dy[0] + cross[1] * rays->dy[1] + cross[2] * rays->dy[2]) * scale;
        store_half(&lanes->planes[i].at_first_pixel, half, &at_first_pixel);
        store_half(&lanes->planes[i].dx, half, &dx);
        store_half(&lanes->planes[i].dy, half, &dy);
    }
}

// A triangle that was degenerate until its corners were snapped has no plane. It gets its first corner's values.
SIMD_INLINE void replace_degenerate_planes(const struct view *view, const float8 corner[3],
                                           struct primitive_lanes *lanes) {
    int8 is_degenerate = lanes->planes[0].at_first_pixel * 0 != 0;
    BIT_FOR_EACH (lane, INT8_GET_SIGN_MASK(is_degenerate)) {
        for (int i = 0; i < 3; i++)
            lanes->planes[i].at_first_pixel[lane] = lanes->planes[i].dx[lane] = lanes->planes[i].dy[lane] = 0;
        float depth = rf_view_get_depth(view, VEC3(corner[0][lane], corner[1][lane], corner[2][lane]));
        lanes->planes[0].at_first_pixel[lane] = view->is_orthographic ? depth : 1 / depth;
    }
}

SIMD_INLINE void set_up_primitives(const struct interpolator *interpolator, const struct fragment_source *sources,
                                   size_t source_count, struct primitive_lanes *lanes) {
    uint32_t indices[3][8];
    for (size_t lane = 0; lane < 8; lane++) {
        const struct fragment_source *source = &sources[MIN(lane, source_count - 1)];
        lanes->first_x[lane] = (float)(source->tile_x * TILE_SIZE) + 0.5F;
        lanes->first_y[lane] = (float)(source->tile_y * TILE_SIZE) + 0.5F;
        lanes->facing[lane] = source->coverage->is_front_facing ? 1 : -1;
        lanes->is_unshadowed[lane] = -source->is_unshadowed;
        uint32_t corners[3] = {};
        if (interpolator->surface)
            rf_primitive_get_corners(interpolator->surface->item.mesh, source->coverage->primitive_index, corners);
        for (int i = 0; i < 3; i++)
            indices[i][lane] = corners[i];
    }
    if (!interpolator->surface) {
        memset(lanes->planes, 0, sizeof lanes->planes);
        memset(lanes->channels, 0, sizeof lanes->channels);
        lanes->planes[0].at_first_pixel += 1;
        return;
    }
    float8 positions[3][3], channels[3][CHANNEL_COUNT];
    for (int i = 0; i < 3; i++)
        transform_vertices(interpolator, indices[i], positions[i], channels[i]);
    for (int i = 0; i < interpolator->channel_count; i++)
        lanes->channels[i] = (struct channel_basis){.at_corner = channels[0][i],
                                                    .along_first = channels[1][i] - channels[0][i],
                                                    .along_second = channels[2][i] - channels[0][i]};
    for (size_t half = 0; half < 2; half++)
        if (interpolator->view->is_orthographic)
            compute_orthographic_planes(&interpolator->rays, positions, half, lanes);
        else
            compute_planes(&interpolator->rays, positions, half, lanes);
    replace_degenerate_planes(interpolator->view, positions[0], lanes);
}

// Barycentric coordinates, or their derivatives.
struct barycentrics {
    float8 first, second;
};

#define EVALUATE_CHANGE(channel, barycentrics)                                                                         \
    (lanes->channels[channel].along_first * (barycentrics).first +                                                     \
     lanes->channels[channel].along_second * (barycentrics).second)
#define EVALUATE_CHANNEL(channel, barycentrics)                                                                        \
    (lanes->channels[channel].at_corner + EVALUATE_CHANGE(channel, barycentrics))
#define EVALUATE_PLANE(plane) ((plane).at_first_pixel + (plane).dy * rows + columns * (plane).dx)

// Stores one texel for each lane, `stride` texels apart. Returns the next texel of the first lane.
SIMD_INLINE float4 *store_texels(float8 channels[4], size_t stride, float4 *texels) {
    rf_float8_store_transposed(channels, 4 * stride, (float *)texels);
    return texels + 1;
}

SIMD_INLINE float4 *store_channels(const struct primitive_lanes *lanes, int first, const struct barycentrics *b,
                                   size_t stride, float4 *texels) {
    return store_texels((float8[]){EVALUATE_CHANNEL(first, *b), EVALUATE_CHANNEL(first + 1, *b),
                                   EVALUATE_CHANNEL(first + 2, *b), EVALUATE_CHANNEL(first + 3, *b)},
                        stride, texels);
}

// The differences to the other pixels of the 2x2 quad, as in GL.
struct derivatives {
    float8 depth_x, depth_y; // of those pixels
    struct barycentrics dx, dy;
};

SIMD_INLINE void compute_derivatives(const struct screen_plane planes[3], bool is_orthographic, const int8 *pixels,
                                     const float8 *inverse_depth, const struct barycentrics *b,
                                     struct derivatives *result) {
    float8 depth_x = 1 / (*inverse_depth + planes[0].dx * __builtin_convertvector(1 - (*pixels << 1 & 2), float8)),
           depth_y = 1 / (*inverse_depth + planes[0].dy * __builtin_convertvector(1 - (*pixels >> 2 & 2), float8));
    *result = (struct derivatives){.depth_x = depth_x,
                                   .depth_y = depth_y,
                                   .dx = {.first = (planes[1].dx - b->first * planes[0].dx) * depth_x,
                                          .second = (planes[2].dx - b->second * planes[0].dx) * depth_x},
                                   .dy = {.first = (planes[1].dy - b->first * planes[0].dy) * depth_y,
                                          .second = (planes[2].dy - b->second * planes[0].dy) * depth_y}};
    if (is_orthographic) {
        result->dx = (struct barycentrics){.first = planes[1].dx, .second = planes[2].dx};
        result->dy = (struct barycentrics){.first = planes[1].dy, .second = planes[2].dy};
    }
}

// Stores the normal with the squared length that rf_compute_normal_variance in surface.frag returns. For each
// axis, `rays` holds the coefficients of the pixel's x and y in the view ray, and then its constant.
SIMD_INLINE float4 *store_filtered_normal(const struct primitive_lanes *lanes, const struct barycentrics *b,
                                          const struct derivatives *derivatives, const vec3s rays[3],
                                          const float8 pixel[2], size_t stride, float4 *texels) {
    constexpr float min_variance = MIN_NORMAL_LENGTH * MIN_NORMAL_LENGTH;
    float8 normal[3], scale;
    float8 length_squared = {}, change_squared = {}, ray_squared = {}, dx_along_ray = {}, dy_along_ray = {};
    for (int i = 0; i < 3; i++) {
        float8 dx = EVALUATE_CHANGE(CHANNEL_NORMAL + i, derivatives->dx),
               dy = EVALUATE_CHANGE(CHANNEL_NORMAL + i, derivatives->dy);
        normal[i] = EVALUATE_CHANNEL(CHANNEL_NORMAL + i, *b);
        length_squared += normal[i] * normal[i];
        change_squared += dx * dx + dy * dy;
        float8 ray = rays[i].x * pixel[0] + rays[i].y * pixel[1] + rays[i].z;
        ray_squared += ray * ray;
        dx_along_ray += dx * ray;
        dy_along_ray += dy * ray;
    }
    change_squared -= (dx_along_ray * dx_along_ray + dy_along_ray * dy_along_ray) / ray_squared;
    change_squared = FLOAT8_SELECT(change_squared > 0, change_squared, (float8){});
    float8 inverse = 1 / (length_squared + min_variance * min_variance),
           variance = NORMAL_VARIANCE_SCALE * change_squared * inverse + min_variance;
    variance = FLOAT8_SELECT(variance < MAX_NORMAL_VARIANCE, variance, (float8){} + MAX_NORMAL_VARIANCE) * inverse;
#pragma omp simd
    for (int lane = 0; lane < 8; lane++)
        scale[lane] = sqrtf(variance[lane]);
    return store_texels(
        (float8[]){normal[0] * scale, normal[1] * scale, normal[2] * scale, EVALUATE_CHANNEL(CHANNEL_V, *b)}, stride,
        texels);
}

// What write_lanes needs of one call's draw.
struct lane_writer {
    const struct interpolator *interpolator;
    struct fragment_words words;
    vec3s rays[3];    // as store_filtered_normal takes them
    vec3s origins[3]; // likewise, of an orthographic view's rays
    struct lookup_inputs inputs;
};

SIMD_INLINE void init_writer(struct lane_writer *writer, const struct interpolator *interpolator,
                             struct fragment_words words) {
    const struct view_rays *rays = &interpolator->rays;
    writer->interpolator = interpolator;
    writer->words = words;
    writer->inputs.group_count = 0;
    for (int axis = 0; axis < 3; axis++) {
        writer->origins[axis] = VEC3((float)rays->dx[axis], (float)rays->dy[axis], (float)rays->at_origin[axis]);
        writer->rays[axis] =
            interpolator->view->is_orthographic ? VEC3(0, 0, (float)rays->direction[axis]) : writer->origins[axis];
    }
}

SIMD_INLINE struct uv_group evaluate_uv(const struct primitive_lanes *lanes, int set, const struct barycentrics *b,
                                        const struct derivatives *derivatives) {
    int u = set ? CHANNEL_SECOND_UV : CHANNEL_U, v = set ? CHANNEL_SECOND_UV + 1 : CHANNEL_V;
    return (struct uv_group){.uv = {EVALUATE_CHANNEL(u, *b), EVALUATE_CHANNEL(v, *b)},
                             .gradients = {{EVALUATE_CHANGE(u, derivatives->dx), EVALUATE_CHANGE(v, derivatives->dx)},
                                           {EVALUATE_CHANGE(u, derivatives->dy), EVALUATE_CHANGE(v, derivatives->dy)}}};
}

SIMD_INLINE struct vectors8 evaluate_rays(const vec3s rays[3], const float8 pixel[2]) {
    return (struct vectors8){.x = rays[0].x * pixel[0] + rays[0].y * pixel[1] + rays[0].z,
                             .y = rays[1].x * pixel[0] + rays[1].y * pixel[1] + rays[1].z,
                             .z = rays[2].x * pixel[0] + rays[2].y * pixel[1] + rays[2].z};
}

// As rf_evaluate_surface in surface.frag.
SIMD_INLINE struct vectors8 compute_sphere_normal(const struct interpolator *interpolator,
                                                  const struct surface_group *group) {
    mat4s matrix = interpolator->surface->item.matrix;
    struct vectors8 center = rf_vectors8_fill(matrix.raw[3]);
    if (interpolator->view->is_orthographic)
        center = rf_vectors8_add_scaled(center, group->position, rf_float8_fill(-1));
    struct vectors8 lateral = rf_vectors8_add_scaled(center, group->ray, -rf_vectors8_dot(center, group->ray));
    float radius = rf_mat4_get_max_scale(matrix);
    lateral = rf_vectors8_scale(lateral,
                                -1 / rf_float8_clamp_below(rf_float8_sqrt(rf_vectors8_dot(lateral, lateral)), radius));
    return rf_vectors8_add_scaled(lateral, group->ray,
                                  -rf_float8_sqrt(rf_float8_clamp_below(1 - rf_vectors8_dot(lateral, lateral), 0)));
}

// As rf_load_surface in surface.glsl, and rf_get_smooth_normal in surface.frag.
SIMD_INLINE void evaluate_surface(const struct lane_writer *writer, const struct primitive_lanes *lanes,
                                  const struct barycentrics *b, const float8 pixel[2], float8 depth,
                                  struct surface_group *group) {
    constexpr float view_weight = 1e-15F;
    struct vectors8 ray = evaluate_rays(writer->rays, pixel);
    struct vectors8 normal = {.x = EVALUATE_CHANNEL(CHANNEL_NORMAL, *b),
                              .y = EVALUATE_CHANNEL(CHANNEL_NORMAL + 1, *b),
                              .z = EVALUATE_CHANNEL(CHANNEL_NORMAL + 2, *b)};
    bool is_orthographic = writer->interpolator->view->is_orthographic;
    group->position = is_orthographic ? rf_vectors8_add_scaled(evaluate_rays(writer->origins, pixel), ray, depth)
                                      : rf_vectors8_scale(ray, depth);
    group->is_unshadowed = lanes->is_unshadowed;
    group->clip_w = is_orthographic ? rf_float8_fill(1) : depth;
    group->ray = rf_vectors8_normalize(ray);
    group->normal = writer->words.has_sphere_normal
                        ? compute_sphere_normal(writer->interpolator, group)
                        : rf_vectors8_normalize(rf_vectors8_add_scaled(normal, ray, rf_float8_fill(-view_weight)));
}

// Writes the attributes of eight fragments, and appends their group to the lookups' inputs.
SIMD_INLINE void write_lanes(struct lane_writer *restrict writer, const struct primitive_lanes *restrict lanes,
                             const int8 *pixels, float4 *restrict texels) {
    const struct screen_plane *planes = lanes->planes;
    unsigned attribute_mask = writer->interpolator->attribute_mask;
    size_t stride = writer->interpolator->texels_per_fragment, group = writer->inputs.group_count++;
    bool is_orthographic = writer->interpolator->view->is_orthographic;
    float8 columns = TO_FLOAT8(*pixels & (TILE_SIZE - 1)), rows = TO_FLOAT8(*pixels >> 3 & (TILE_SIZE - 1));
    const float8 pixel[] = {lanes->first_x + columns, lanes->first_y + rows};
    float8 inverse_depth = EVALUATE_PLANE(planes[0]), depth = inverse_depth;
    struct barycentrics b = {.first = EVALUATE_PLANE(planes[1]), .second = EVALUATE_PLANE(planes[2])};
    if (!is_orthographic) {
        depth = 1 / inverse_depth;
        b = (struct barycentrics){.first = b.first * depth, .second = b.second * depth};
    }
    texels = store_texels((float8[]){pixel[0] * lanes->facing, pixel[1], depth, EVALUATE_CHANNEL(CHANNEL_U, b)}, stride,
                          texels);
    if (writer->words.shadow_count || writer->words.has_occlusion) {
        evaluate_surface(writer, lanes, &b, pixel, depth, &writer->inputs.surfaces[group]);
        writer->inputs.facings[group] = lanes->facing;
    }
    bool needs_uv_gradients = attribute_mask & 1U << FRAGMENT_UV_GRADIENTS || writer->words.map_mask;
    struct derivatives derivatives;
    if (writer->interpolator->filters_normals || needs_uv_gradients)
        compute_derivatives(planes, is_orthographic, pixels, &inverse_depth, &b, &derivatives);
    if (writer->interpolator->filters_normals) {
        texels = store_filtered_normal(lanes, &b, &derivatives, writer->rays, pixel, stride, texels);
    } else if (attribute_mask & 1U << FRAGMENT_NORMAL) {
        texels = store_channels(lanes, CHANNEL_NORMAL, &b, stride, texels);
    }
    if (attribute_mask & 1U << FRAGMENT_COLOR)
        texels = store_channels(lanes, CHANNEL_COLOR, &b, stride, texels);
    if (attribute_mask & 1U << FRAGMENT_TANGENT)
        texels = store_channels(lanes, CHANNEL_TANGENT, &b, stride, texels);
    if (attribute_mask & 1U << FRAGMENT_SECOND_UV)
        texels = store_channels(lanes, CHANNEL_SECOND_UV - 2, &b, stride, texels);
    if (!needs_uv_gradients)
        return;
#pragma GCC unroll 2
    for (int set = 0; set < 2; set++) {
        if (set && !writer->words.second_uv_mask)
            break;
        struct uv_group uv = writer->inputs.uv_sets[set][group] = evaluate_uv(lanes, set, &b, &derivatives);
        if (attribute_mask & 1U << FRAGMENT_UV_GRADIENTS)
            texels =
                store_texels((float8[]){uv.gradients[0][0], uv.gradients[0][1], uv.gradients[1][0], uv.gradients[1][1]},
                             stride, texels);
    }
    if (attribute_mask & 1U << FRAGMENT_DEPTH_GRADIENTS)
        store_texels((float8[]){planes[0].dx, planes[0].dy, derivatives.depth_x, derivatives.depth_y}, stride, texels);
}

// Adds the lookups' words to the fragments of the writer's groups, which start at `texels`.
SIMD_INLINE void write_words(struct lane_writer *writer, struct fragment_lookups *lookups, float4 *texels) {
    size_t word_count = rf_fragment_words_count_lookups(writer->words),
           stride = writer->interpolator->texels_per_fragment;
    size_t inline_count = writer->words.has_uv ? 0 : MIN(word_count, INLINE_WORD_COUNT),
           texel_count = rf_fragment_words_count_texels(writer->words);
    if (!word_count)
        return;
    rf_fragment_lookups_compute_words(lookups, &writer->inputs);
    for (size_t group = 0; group < writer->inputs.group_count; group++, texels += 8 * stride) {
        for (size_t word = 0; word < inline_count; word++)
            for (size_t lane = 0; lane < 8; lane++)
                ((int4 *)texels)[lane * stride + word][3] = lookups->words[word][group][lane];
        for (size_t i = 0; i < texel_count; i++) {
            float8 channels[4];
            for (size_t c = 0; c < 4; c++)
                channels[c] = (float8)lookups->words[MIN(inline_count + 4 * i + c, word_count - 1)][group];
            store_texels(channels, stride, texels + stride - texel_count + i);
        }
    }
}

// Appends lane * TILE_PIXEL_COUNT + pixel for each fragment of a source. Returns the end of the list.
SIMD_INLINE int32_t *list_fragments(uint64_t pixels, bool are_quads, int32_t lane, int32_t *list) {
    int32_t first = lane * TILE_PIXEL_COUNT;
    if (are_quads) {
        BIT_FOR_EACH (pixel, pixels) {
            *(int4 *)list = first + (int32_t)pixel + (int4){0, 1, TILE_SIZE, TILE_SIZE + 1};
            list += 4;
        }
    } else if (pixels == UINT64_MAX) {
        for (int32_t pixel = 0; pixel < TILE_PIXEL_COUNT; pixel++)
            *list++ = first + pixel;
    } else {
        BIT_FOR_EACH (pixel, pixels)
            *list++ = first + (int32_t)pixel;
    }
    return list;
}

// Gives lane i of the first `count` vectors the value of lane selection[i].
SIMD_INLINE void select_lanes(const float8 *source, const int8 *selection, size_t count, float8 *restrict result) {
    for (size_t i = 0; i < count; i++)
#ifdef __clang__ // the linter, which lacks the builtin
        result[i] = (float8){} + source[i][(*selection)[0]];
#else
        result[i] = __builtin_shuffle(source[i], *selection);
#endif
}

SIMD_TARGET_CLONES static float4 *write_fragments(const struct interpolator *interpolator,
                                                  struct fragment_lookups *lookups,
                                                  const struct fragment_source *sources, size_t source_count,
                                                  size_t padding_count, float4 *restrict texels) {
    static_assert(INTERPOLATOR_LANE_COUNT == 8 && TILE_SIZE == 8);
    struct primitive_lanes primitives, selected;
    set_up_primitives(interpolator, sources, source_count, &primitives);
    int32_t list[8 * TILE_PIXEL_COUNT + FRAGMENT_BLOCK_SIZE + 8], *end = list;
    for (size_t lane = 0; lane < source_count; lane++)
        end = list_fragments(sources[lane].pixels, interpolator->shades_quads, (int32_t)lane, end);
    int32_t last = end > list ? end[-1] : 0;
    for (size_t i = 0; i < FRAGMENT_BLOCK_SIZE + 8; i++)
        end[i] = last;
    size_t count = (size_t)(end - list) + padding_count, stride = interpolator->texels_per_fragment;
    size_t vector_count =
        offsetof(struct primitive_lanes, channels) / sizeof(float8) + 3 * (size_t)interpolator->channel_count;
    struct lane_writer writer;
    init_writer(&writer, interpolator, lookups->layout);
    int32_t first_selected_lane = -1; // lanes ascend, so the selection is unchanged while the last one equals this
    for (size_t i = 0; i < count; i += 8) {
        int8 pixels = *(const int8 *)(list + i), selection = pixels >> 6;
        if (list[i + 7] >> 6 != first_selected_lane)
            select_lanes((const float8 *)&primitives, &selection, vector_count, (float8 *)&selected);
        first_selected_lane = list[i] >> 6;
        write_lanes(&writer, &selected, &pixels, texels + i * stride);
        if (writer.inputs.group_count == MAX_LOOKUP_GROUPS || i + 8 >= count) {
            write_words(&writer, lookups, texels + (i + 8 - 8 * writer.inputs.group_count) * stride);
            writer.inputs.group_count = 0;
        }
    }
    return texels + count * stride;
}

float4 *rf_interpolator_write_fragments(const struct interpolator *interpolator, struct fragment_lookups *lookups,
                                        const struct fragment_source *sources, size_t source_count,
                                        size_t padding_count, float4 *texels) {
    return write_fragments(interpolator, lookups, sources, source_count, padding_count, texels);
}
