#include "visibility/compositor.h"

#include <string.h>

#include "image/image.h"
#include "pass/variant.h"

// Slots 0 to 63 are the pixels whose samples are all equal. Each other pixel has four more. The last is a scratch slot,
// which lets a masked store go without a branch.
static constexpr int SCRATCH_SLOT = (1 + MSAA_SAMPLE_COUNT) * TILE_PIXEL_COUNT;
static constexpr int SLOT_COUNT = SCRATCH_SLOT + 8;

struct tile_compositor {
    const struct fragment_batch *batch;
    const struct display_background *background;
    const float4 *colors, *display_colors;
    bool keeps_alpha;   // blending leaves the destination's alpha
    float4 display_sky; // a solid sky's color
    // Per-tile state:
    struct coverage *coverages;
    const struct batch_entry *entries;
    uint32_t coverage_count;
    uint64_t split_pixels; // whose samples may differ
    uint16_t first_slots[TILE_PIXEL_COUNT];
    size_t slot_count;
    const struct coverage *aperture;
};

static enum draw_role get_role(const struct tile_compositor *tile, size_t index) {
    return tile->batch->buffer->draws.items[tile->coverages[index].draw_index].role;
}

static const struct batch_draw *get_draw(const struct tile_compositor *tile, size_t index) {
    return &tile->batch->draws.items[tile->coverages[index].draw_index];
}

SIMD_INLINE float4 get_color(const float4 *colors, size_t fragment_index) {
    return colors[rf_fragment_list_get_pixel_index(fragment_index)];
}

SIMD_INLINE void interpolate_corners(const float4 *colors, size_t first, float4 *restrict pixels) {
    constexpr float step = 1.0F / (TILE_SIZE - 1);
    float4 left = get_color(colors, first), width = get_color(colors, first + 1) - left;
    float4 left_dy = get_color(colors, first + 2) - left,
           width_dy = get_color(colors, first + 3) - get_color(colors, first + 2) - width;
    for (int y = 0; y < TILE_SIZE; y++) {
        float4 start = left + left_dy * ((float)y * step), change = width + width_dy * ((float)y * step);
#pragma GCC unroll 8
        for (int x = 0; x < TILE_SIZE; x++)
            pixels[y * TILE_SIZE + x] = start + change * ((float)x * step);
    }
}

// Stores the coverage's color in at least the pixels that it covers.
SIMD_INLINE void gather_colors(const struct tile_compositor *tile, size_t index, bool is_display,
                               float4 *restrict pixels) {
    const struct coverage *coverage = &tile->coverages[index];
    const struct batch_entry *entry = &tile->entries[index];
    const struct batch_draw *draw = get_draw(tile, index);
    const struct view *view = tile->batch->buffer->view;
    const float4 *colors = is_display ? tile->display_colors : tile->colors;
    size_t fragment = draw->first_fragment + entry->first_fragment;
    switch (entry->rate) {
    case RATE_NONE:
        for (int i = 0; i < TILE_PIXEL_COUNT; i++)
            pixels[i] = is_display ? tile->display_sky : draw->solid_color;
        break;
    case RATE_DEPTH: {
        float bias_factor = 1 + draw->interpolator.surface->depth_bias;
        BIT_FOR_EACH (pixel, rf_coverage_get_pixels(coverage))
            pixels[pixel] =
                (float4){bias_factor * rf_view_decode_depth(view, rf_coverage_get_depth(coverage, pixel, 0.5F, 0.5F))};
        break;
    }
    case RATE_ROW:
        for (size_t y = 0; y < TILE_SIZE; y++)
            for (size_t x = 0; x < TILE_SIZE; x++)
                pixels[y * TILE_SIZE + x] = get_color(colors, fragment + y);
        break;
    case RATE_CORNERS:
        interpolate_corners(colors, fragment, pixels);
        break;
    case RATE_PIXEL:
        BIT_FOR_EACH (pixel, entry->pixels)
            pixels[pixel] = get_color(colors, fragment++);
        break;
    case RATE_QUAD:
        BIT_FOR_EACH (pixel, entry->pixels) {
            const float4 *quad = &colors[rf_fragment_list_get_pixel_index(fragment)];
            memcpy(&pixels[pixel], quad, 2 * sizeof *quad);
            memcpy(&pixels[pixel + TILE_SIZE], quad + FRAGMENT_LIST_WIDTH, 2 * sizeof *quad);
            fragment += 4;
        }
        break;
    }
}

static void remove_discarded_samples(const struct tile_compositor *tile, size_t index) {
    struct coverage *coverage = &tile->coverages[index];
    uint32_t flag_bits = get_draw(tile, index)->writes_sample_mask ? DISCARDED_SAMPLE_BITS : 0;
    float4 pixels[TILE_PIXEL_COUNT];
    gather_colors(tile, index, false, pixels);
    BIT_FOR_EACH (pixel, rf_coverage_get_pixels(coverage)) {
        float alpha = pixels[pixel][3];
        BIT_FOR_EACH (sample, alpha == DISCARDED_ALPHA ? DISCARDED_SAMPLE_BITS : rf_float_to_bits(alpha) & flag_bits)
            coverage->masks[sample] &= ~((uint64_t)1 << pixel);
    }
}

// Removes the samples of discarded fragments, and completes the depth test against the masked draws.
static void apply_discards(const struct tile_compositor *tile) {
    static const float sample_x[] = {MSAA_SAMPLE_X}, sample_y[] = {MSAA_SAMPLE_Y};
    const struct visibility_buffer *buffer = tile->batch->buffer;
    bool is_multisampled = buffer->view->options->multisample;
    float depths[MSAA_SAMPLE_COUNT][TILE_PIXEL_COUNT] = {};
    for (size_t i = 0; i < tile->coverage_count; i++) {
        struct coverage *coverage = &tile->coverages[i];
        const struct visibility_draw *draw = &buffer->draws.items[coverage->draw_index];
        if (get_draw(tile, i)->may_discard)
            remove_discarded_samples(tile, i);
        for (int sample = 0; sample < MSAA_SAMPLE_COUNT; sample++) {
            BIT_FOR_EACH (pixel, draw->role > ROLE_OPAQUE && draw->tests_depth ? coverage->masks[sample] : 0) {
                float depth = rf_coverage_get_depth(coverage, pixel, is_multisampled ? sample_x[sample] : 0.5F,
                                                    is_multisampled ? sample_y[sample] : 0.5F);
                float *stored = &depths[sample][pixel];
                bool fails = draw->role == ROLE_MASKED ? depth <= *stored : depth < *stored;
                coverage->masks[sample] ^= (uint64_t)fails << pixel;
                *stored = draw->role == ROLE_MASKED && !fails ? depth : *stored;
            }
        }
    }
}

// Drops the bits that a half float lacks. The forward path stores each step of blending so, and its bias adds up.
SIMD_INLINE float4 truncate_to_half(float4 color) {
    return (float4)((int4)color & ~0x1FFF);
}

SIMD_INLINE float4 blend_color(enum draw_role role, bool keeps_alpha, float4 source, float4 destination) {
    if (role <= ROLE_OVERLAY)
        return source;
    if (role == ROLE_CLEAR_ALPHA)
        return (float4){destination[0], destination[1], destination[2], 0};
    float4 result = (role == ROLE_BLENDED ? truncate_to_half(destination) : destination) * (1 - source[3]);
    if (role == ROLE_BLENDED) {
        result = truncate_to_half(result + source);
        result[3] = keeps_alpha ? destination[3] : result[3];
    } else if (role == ROLE_LAYER_BLENDED) { // the layer has 8 bits
        result += __builtin_convertvector(__builtin_convertvector(source * UINT8_MAX + 0.5F, int4), float4) / UINT8_MAX;
        for (int channel = 0; channel < 4; channel++)
            result[channel] = glm_clamp_zo(result[channel]);
    }
    return result;
}

// `role` is a constant at each call, so that each gets its own loops.
SIMD_INLINE void blend_coverage(const struct tile_compositor *tile, const struct coverage *coverage,
                                enum draw_role role, const float4 *restrict pixels, float4 *restrict slots) {
    uint64_t covered = rf_coverage_get_pixels(coverage);
    BIT_FOR_EACH (pixel, covered & ~tile->split_pixels)
        slots[pixel] = blend_color(role, tile->keeps_alpha, pixels[pixel], slots[pixel]);
    BIT_FOR_EACH (pixel, covered & tile->split_pixels) {
#pragma GCC unroll 4
        for (size_t sample = 0; sample < MSAA_SAMPLE_COUNT; sample++) {
            size_t slot = tile->first_slots[pixel] + sample, is_covered = coverage->masks[sample] >> pixel & 1;
            slots[SCRATCH_SLOT + ((slot - SCRATCH_SLOT) & -is_covered)] =
                blend_color(role, tile->keeps_alpha, pixels[pixel], slots[slot]);
        }
    }
}

// Stores the mean of each split pixel's samples in the pixel's own slot. Where the outline of the aperture crosses a
// pixel, only the samples within it count.
SIMD_INLINE void average_samples(const struct tile_compositor *tile, float4 *slots) {
    constexpr float outside_weight = 1e-4F; // for a pixel that has no other samples
    const float4 opaque = {0, 0, 0, 1};     // is left out of the sum, so that an alpha of 1 stays exact
    BIT_FOR_EACH (pixel, tile->split_pixels) {
        const float4 *samples = slots + tile->first_slots[pixel];
        if (tile->batch->buffer->format == FORMAT_LINEAR_DEPTH) {
            slots[pixel][0] = glm_min(glm_min(samples[0][0], samples[1][0]), glm_min(samples[2][0], samples[3][0]));
        } else if (!tile->aperture) {
            slots[pixel] = ((samples[0] + samples[1]) + (samples[2] + samples[3])) * 0.25F;
        } else {
            float4 sum = {};
            float weight_sum = 0;
            for (int sample = 0; sample < MSAA_SAMPLE_COUNT; sample++) {
                float weight = tile->aperture->masks[sample] >> pixel & 1 ? 1 : outside_weight;
                sum += (samples[sample] - opaque) * weight;
                weight_sum += weight;
            }
            slots[pixel] = sum / weight_sum + opaque;
        }
    }
}

SIMD_INLINE void composite_layer(const struct tile_compositor *tile, const float4 *display, float4 *layer) {
    for (size_t i = 0; i < tile->slot_count; i++) {
        float4 sum = display[i] * (1 - layer[i][3]) + layer[i];
        for (int channel = 0; channel < 4; channel++)
            layer[i][channel] = glm_min(sum[channel], 1);
    }
    average_samples(tile, layer);
}

// Adds to the radiance what makes it tone-map to the color with the layer.
SIMD_INLINE void add_layer_to_radiance(const struct tile_compositor *tile, float4 *slots, float4 *layer) {
    float4 display[SLOT_COUNT];
    rf_tonemap_encode_colors(tile->background, slots, display, tile->slot_count);
    composite_layer(tile, display, layer);
    average_samples(tile, display);
    average_samples(tile, slots);
    rf_tonemap_decode_colors(tile->background->tone_mapping, display, TILE_PIXEL_COUNT);
    rf_tonemap_decode_colors(tile->background->tone_mapping, layer, TILE_PIXEL_COUNT);
    for (int i = 0; i < TILE_PIXEL_COUNT; i++)
        slots[i] += (layer[i] - display[i]) * (float4){1, 1, 1, 0};
}

// Rounds toward zero, as llvmpipe does. NaN and infinity stay what they are.
SIMD_INLINE uint16_t convert_to_half(float value) {
    constexpr int32_t min_normal = 0x38800000;
    constexpr int32_t max_finite = 0x477FE000;
    constexpr int32_t infinity = 0x7F800000;
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    int32_t magnitude = bits & INT32_MAX, half = (MIN(magnitude, max_finite) - 0x38000000) >> 13;
    half = magnitude < min_normal ? (int32_t)(glm_min(fabsf(value), 1) * 0x1p24F) : half;
    return (uint16_t)((magnitude >= infinity ? 0x7C00 | (magnitude > infinity) << 9 : half) | (bits >> 16 & 0x8000));
}

SIMD_INLINE void store_pixels(enum target_format format, const float4 *pixels, uint8_t *restrict output,
                              size_t stride) {
    for (size_t y = 0; y < TILE_SIZE; y++, output += stride) {
        const float *restrict row = (const float *)(pixels + y * TILE_SIZE);
        if (format == FORMAT_HDR_COLOR) { // NOLINT(bugprone-branch-clone): clang-tidy takes all simd loops as equal
#pragma omp simd
            for (int i = 0; i < 4 * TILE_SIZE; i++)
                ((uint16_t *)output)[i] = convert_to_half(row[i]);
        } else if (format == FORMAT_LINEAR_DEPTH) {
            for (size_t x = 0; x < TILE_SIZE; x++)
                ((float *)output)[x] = row[4 * x];
        } else {
#pragma omp simd
            for (int i = 0; i < 4 * TILE_SIZE; i++)
                output[i] = (uint8_t)(int)(glm_clamp_zo(row[i]) * UINT8_MAX + 0.5F);
        }
    }
}

// Assigns the slots. Returns a bit for each role that the tile has.
SIMD_INLINE unsigned analyze_tile(struct tile_compositor *tile) {
    unsigned roles = 0;
    bool may_discard = false;
    tile->aperture = nullptr;
    for (size_t i = 0; i < tile->coverage_count; i++) {
        roles |= 1U << get_role(tile, i);
        may_discard |= get_draw(tile, i)->may_discard;
        tile->aperture = get_role(tile, i) == ROLE_APERTURE ? &tile->coverages[i] : tile->aperture;
    }
    if (may_discard)
        apply_discards(tile);
    tile->split_pixels = 0;
    for (size_t i = 0; i < tile->coverage_count; i++)
        if (&tile->coverages[i] != tile->aperture)
            tile->split_pixels |=
                rf_coverage_get_pixels(&tile->coverages[i]) ^ rf_coverage_get_full_pixels(&tile->coverages[i]);
    tile->slot_count = TILE_PIXEL_COUNT;
    BIT_FOR_EACH (pixel, tile->split_pixels) {
        tile->first_slots[pixel] = (uint16_t)tile->slot_count;
        tile->slot_count += MSAA_SAMPLE_COUNT;
    }
    return roles;
}

// `slots` keeps its values from tile to tile, so the slots that no coverage writes still hold finite numbers.
SIMD_TARGET_CLONES static void resolve_tile(struct tile_compositor *tile, float4 *restrict slots, uint8_t *output,
                                            size_t stride) {
    enum target_format format = tile->batch->buffer->format;
    if (tile->coverage_count == 1) {
        gather_colors(tile, 0, format == FORMAT_DISPLAY_COLOR, slots);
        store_pixels(format, slots, output, stride);
        return;
    }
    unsigned roles = analyze_tile(tile);
    bool has_layer = roles & (1U << ROLE_LAYER_BLENDED | 1U << ROLE_LAYER_ERASE);
    // Without blending in linear space, each fragment is tone-mapped once and not for each sample.
    bool is_display = format == FORMAT_DISPLAY_COLOR && !(roles & (1U << ROLE_BLENDED | 1U << ROLE_CLEAR_ALPHA));
    float4 pixels[TILE_PIXEL_COUNT], layer[SLOT_COUNT], display[SLOT_COUNT], *result = slots;
    if (has_layer)
        memset(layer, 0, tile->slot_count * sizeof *layer);
    for (size_t i = 0; i < tile->coverage_count; i++) {
        enum draw_role role = get_role(tile, i);
        gather_colors(tile, i, is_display && role <= ROLE_OVERLAY, pixels);
        if (role <= ROLE_OVERLAY)
            blend_coverage(tile, &tile->coverages[i], ROLE_OPAQUE, pixels, slots);
        else if (role == ROLE_BLENDED)
            blend_coverage(tile, &tile->coverages[i], ROLE_BLENDED, pixels, slots);
        else if (role != ROLE_APERTURE)
            blend_coverage(tile, &tile->coverages[i], role, pixels, role == ROLE_CLEAR_ALPHA ? slots : layer);
    }
    if (format == FORMAT_DISPLAY_COLOR && !is_display)
        rf_tonemap_encode_colors(tile->background, slots, result = display, tile->slot_count);
    if (!has_layer) {
        average_samples(tile, result);
    } else if (format == FORMAT_DISPLAY_COLOR) {
        composite_layer(tile, result, layer);
        result = layer;
    } else {
        add_layer_to_radiance(tile, slots, layer);
    }
    store_pixels(format, result, output, stride);
}

static void resolve_run(struct compositor *compositor, struct tile_compositor *tile, float4 *slots, size_t first_tile,
                        size_t tile_count, target_id copy_source) {
    const struct fragment_batch *batch = tile->batch;
    struct gl_rect bounds = batch->buffer->forward_tiles.bounds;
    int x = bounds.x0 + (int)first_tile % (bounds.x1 - bounds.x0),
        y = bounds.y0 + (int)first_tile / (bounds.x1 - bounds.x0);
    struct pixel_run run = {.pixels = {.x0 = x * TILE_SIZE,
                                       .y0 = y * TILE_SIZE,
                                       .x1 = (x + (int)tile_count) * TILE_SIZE,
                                       .y1 = (y + 1) * TILE_SIZE},
                            .copy_source = copy_source,
                            .offset = compositor->pixels.count};
    LIST_PUSH(compositor->runs, run);
    if (copy_source)
        return;
    size_t tile_row_size = TILE_SIZE * rf_format_get_pixel_size(batch->buffer->format),
           stride = tile_count * tile_row_size;
    LIST_RESIZE(compositor->pixels, run.offset + TILE_SIZE * stride);
    for (size_t i = 0; i < tile_count; i++) {
        struct visibility_tile source = batch->buffer->tiles.items[first_tile + i];
        tile->coverages = batch->buffer->coverages.items + source.first_coverage;
        tile->entries = batch->entries.items + (source.first_coverage - batch->first_coverage);
        tile->coverage_count = source.coverage_count;
        resolve_tile(tile, slots, compositor->pixels.items + run.offset + i * tile_row_size, stride);
    }
}

static struct display_background get_background(const struct visibility_buffer *buffer) {
    const struct pass_list *list = buffer->list;
    const struct pass *resolve = &list->passes.items[buffer->image.resolve_pass];
    const struct draw *draw = &list->draws.items[resolve->first_draw];
    vec4s color = rf_variant_get_solid_color(list, resolve, draw);
    return (struct display_background){.tone_mapping = list->tree->snapshot->tone_mapping,
                                       .is_present = rf_variant_select(list, resolve, draw).key.has_background,
                                       .color = {color.x, color.y, color.z, color.w},
                                       .exposure = list->tree->snapshot->exposure_scale};
}

void rf_compositor_resolve_batch(struct compositor *compositor, const struct fragment_batch *batch) {
    const struct visibility_buffer *buffer = batch->buffer;
    struct display_background background = get_background(buffer);
    struct tile_compositor tile = {.batch = batch,
                                   .background = &background,
                                   .colors = compositor->colors.items,
                                   .keeps_alpha = buffer->view->linear_output};
    float4 slots[SLOT_COUNT] = {};
    if (batch->buffer->format == FORMAT_DISPLAY_COLOR) {
        LIST_RESIZE(compositor->display_colors, compositor->colors.count);
        tile.display_colors = compositor->display_colors.items;
        rf_tonemap_encode_colors(&background, tile.colors, compositor->display_colors.items, compositor->colors.count);
        slots[0] = batch->draws.items[0].is_prepared ? batch->draws.items[0].solid_color : (float4){};
        rf_tonemap_encode_colors(&background, slots, slots + TILE_PIXEL_COUNT, 1);
        tile.display_sky = slots[TILE_PIXEL_COUNT];
    }
    compositor->runs.count = compositor->pixels.count = 0;
    size_t width = (size_t)(buffer->forward_tiles.bounds.x1 - buffer->forward_tiles.bounds.x0);
    for (size_t first = batch->first_tile, end; first < batch->end_tile; first = end) {
        const struct visibility_tile *tiles = buffer->tiles.items;
        target_id copy_source = rf_fragment_batch_get_copy_source(batch, tiles[first]);
        end = first + 1;
        if (!tiles[first].coverage_count)
            continue;
        while (end < batch->end_tile && end % width && tiles[end].coverage_count &&
               rf_fragment_batch_get_copy_source(batch, tiles[end]) == copy_source)
            end++;
        resolve_run(compositor, &tile, slots, first, end - first, copy_source);
    }
}

void rf_compositor_finish(struct compositor *compositor) {
    LIST_FREE(compositor->colors);
    LIST_FREE(compositor->display_colors);
    LIST_FREE(compositor->runs);
    LIST_FREE(compositor->pixels);
}
