// A block of a mip level has a spike if its mean lies outside the range that it has in the two adjacent frames. Motion
// causes four kinds of spike: a small, fast object leaves one in every frame; an object that turns back leaves one that
// matches a displaced block of an adjacent frame; a gap between two passing surfaces leaves one where the adjacent
// frames also differ from each other; and objects that meet leave one that adds no light. Any other spike is a flash.
#include "suite/flicker.h"

#include <math.h>

#include "base/memory.h"

// In texels of a mip level. Blocks overlap by half, and are matched together with a margin around them.
static constexpr int BLOCK_SIDE = 4;
static constexpr int BLOCK_STRIDE = BLOCK_SIDE / 2;
static constexpr int MATCH_MARGIN = BLOCK_SIDE;
static constexpr int MAX_CHANNEL_COUNT = 4;

// One mip level of one channel of a frame. A missing frame has no texels.
struct plane {
    int width, height;
    float *texels;
    float *block_means; // for the block at each multiple of BLOCK_STRIDE
};

struct mip_level {
    int channel_count;
    int scale; // pixels along the side of a texel
    struct plane planes[MAX_CHANNEL_COUNT][FLICKER_WINDOW_SIZE];
};

struct spike {
    int column, row; // of the block
    float levels;    // signed
};

// Color is premultiplied, so that the color of a transparent pixel has no effect. Floats are linear.
static float get_display_level(const struct image *image, size_t pixel_index, int channel) {
    size_t first = pixel_index * (size_t)image->channel_count;
    int alpha_channel = image->channel_count % 2 ? -1 : image->channel_count - 1;
    float value = fminf(fmaxf(rf_image_get_normalized_sample(image, first + (size_t)channel), 0), 1);
    if (channel == alpha_channel)
        return UINT8_MAX * value;
    if (image->type == RF_SAMPLE_F32)
        return UINT8_MAX * rf_srgb_from_linear(value);
    return UINT8_MAX * value *
           (alpha_channel < 0 ? 1 : rf_image_get_normalized_sample(image, first + (size_t)alpha_channel));
}

static int count_blocks(int texel_count) {
    return (texel_count + BLOCK_STRIDE - 1) / BLOCK_STRIDE;
}

static float get_texel(const struct plane *plane, int x, int y) {
    return plane->texels[(ptrdiff_t)CLAMP(y, 0, plane->height - 1) * plane->width + CLAMP(x, 0, plane->width - 1)];
}

static struct plane create_base_plane(const struct image *image, int channel) {
    size_t count = rf_image_get_pixel_count(image);
    struct plane plane = {
        .width = image->width, .height = image->height, .texels = rf_memory_realloc(nullptr, count, sizeof(float))};
    bool is_rgb8 = image->type == RF_SAMPLE_U8 && image->channel_count == 3;
    for (size_t i = 0; i < count; i++)
        plane.texels[i] =
            is_rgb8 ? (float)image->pixels[3 * i + (size_t)channel] : get_display_level(image, i, channel);
    return plane;
}

// Returns the means of 2x2 texels, at every `stride` texels.
static struct plane create_filtered_plane(const struct plane *source, int stride) {
    struct plane plane = {.width = (source->width + stride - 1) / stride,
                          .height = (source->height + stride - 1) / stride};
    float *texel = plane.texels = rf_memory_realloc(nullptr, (size_t)plane.width * (size_t)plane.height, sizeof(float));
    for (int y = 0; y < source->height; y += stride) {
        const float *first = source->texels + (ptrdiff_t)y * source->width,
                    *second = y + 1 < source->height ? first + source->width : first;
        for (int x = 0; x < source->width; x += stride) {
            int next = MIN(x + 1, source->width - 1);
            *texel++ = (first[x] + first[next] + second[x] + second[next]) / 4;
        }
    }
    return plane;
}

static float get_block_mean(const struct plane *plane, int column, int row) {
    return plane->block_means[(ptrdiff_t)row * count_blocks(plane->width) + column];
}

// `plane` lies between two others in an array.
static float compute_spike_levels(const struct plane *plane, int column, int row) {
    float mean = get_block_mean(plane, column, row), before = get_block_mean(plane - 1, column, row),
          after = get_block_mean(plane + 1, column, row);
    return mean - CLAMP(mean, MIN(before, after), MAX(before, after));
}

// Returns true if the block at (column, row) of the frame `step` away has a spike like `spike`.
static bool has_similar_spike(const struct plane *center, int step, struct spike spike, int column, int row) {
    constexpr float min_ratio = 0.3F; // a small object's spike varies with its position in the block
    const struct plane *plane = center + step;
    if (!plane[step].texels || column < 0 || row < 0 || column >= count_blocks(plane->width) ||
        row >= count_blocks(plane->height))
        return false;
    float deficit = get_block_mean(center, spike.column, spike.row) - get_block_mean(plane, column, row);
    return compute_spike_levels(plane, column, row) / spike.levels >= min_ratio &&
           deficit / spike.levels <= 1 - min_ratio;
}

// Searches in rings of growing radius, since motion is mostly slow. `radius` is in blocks.
static bool is_spike_on_trajectory(const struct plane *center, struct spike spike, int radius) {
    for (int ring = 1; ring <= radius; ring++)
        for (int dy = -ring; dy <= ring; dy++)
            for (int dx = -ring; dx <= ring; dx += abs(dy) == ring ? 1 : 2 * ring)
                if (has_similar_spike(center, -1, spike, spike.column + dx, spike.row + dy) ||
                    has_similar_spike(center, 1, spike, spike.column + dx, spike.row + dy))
                    return true;
    return false;
}

// Returns true if the block, expanded by `margin`, differs little from that of `other` at the offset (dx, dy).
static bool matches_block(const struct plane *center, const struct plane *other, struct spike spike, int margin, int dx,
                          int dy) {
    constexpr float max_error_ratio = 0.4F;
    int side = BLOCK_SIDE + 2 * margin, x0 = spike.column * BLOCK_STRIDE - margin,
        y0 = spike.row * BLOCK_STRIDE - margin;
    float budget = max_error_ratio * fabsf(spike.levels) * (float)(side * side);
    for (int y = y0; y < y0 + side && budget >= 0; y++)
        for (int x = x0; x < x0 + side; x++)
            budget -= fabsf(get_texel(center, x, y) - get_texel(other, x + dx, y + dy));
    return budget >= 0;
}

// `radius` is in texels.
static bool has_displaced_match(const struct plane *center, struct spike spike, int radius) {
    for (int step = -1; step <= 1; step += 2)
        for (int dy = -radius; dy <= radius; dy++)
            for (int dx = -radius; dx <= radius; dx++)
                if (matches_block(center, center + step, spike, 0, dx, dy) &&
                    matches_block(center, center + step, spike, MATCH_MARGIN, dx, dy))
                    return true;
    return false;
}

// Returns the mean difference between the frames before and after, over the spike's block and those that overlap it, in
// the channel that differs most.
static float compute_lasting_change(const struct mip_level *level, struct spike spike) {
    float max_sum = 0;
    for (int channel = 0; channel < level->channel_count; channel++) {
        const struct plane *center = &level->planes[channel][FLICKER_CENTER_INDEX];
        float sum = 0;
        for (int i = 0; i < 3 * 3; i++) {
            int column = CLAMP(spike.column + i % 3 - 1, 0, count_blocks(center->width) - 1),
                row = CLAMP(spike.row + i / 3 - 1, 0, count_blocks(center->height) - 1);
            sum += fabsf(get_block_mean(center - 1, column, row) - get_block_mean(center + 1, column, row));
        }
        max_sum = MAX(max_sum, sum);
    }
    return max_sum / (3 * 3);
}

// Details alias in proportion to `change`, and may add up to `levels` to the limit. A passing edge adds all of it.
static float compute_limit(float levels, float change) {
    return levels + CLAMP(levels, change, 2 * change);
}

// Returns true if most of the spike came from the surrounding texels, as when two particles meet. The four diagonal
// neighbors of a block tile a square of twice its side.
static bool is_spike_redistributed(const struct plane *center, struct spike spike) {
    constexpr float max_gain_ratio = 0.3F;
    float gain = 0;
    for (int i = 0; i < 4; i++) {
        int column = CLAMP(spike.column + i % 2 * 2 - 1, 0, count_blocks(center->width) - 1),
            row = CLAMP(spike.row + i / 2 * 2 - 1, 0, count_blocks(center->height) - 1);
        gain += get_block_mean(center, column, row) -
                (get_block_mean(center - 1, column, row) + get_block_mean(center + 1, column, row)) / 2;
    }
    return fabsf(gain / spike.levels) < max_gain_ratio;
}

// Replaces `flash` if this channel of the mip level has a larger or a stronger one.
static void search_channel(const struct image *frame, const struct mip_level *level, int channel,
                           struct flicker_limits limits, struct flash *flash) {
    const struct plane *center = &level->planes[channel][FLICKER_CENTER_INDEX];
    int scale = level->scale, radius = (int)ceilf(limits.motion_pixels / (float)scale),
        block_pixels = BLOCK_SIDE * scale;
    // A block that the frame cuts off would overweight its last texels.
    int column_count = MAX((frame->width / scale - BLOCK_SIDE) / BLOCK_STRIDE + 1, 1),
        row_count = MAX((frame->height / scale - BLOCK_SIDE) / BLOCK_STRIDE + 1, 1);
    for (int row = 0; row < row_count; row++)
        for (int column = 0; column < column_count; column++) {
            struct spike spike = {.column = column, .row = row, .levels = compute_spike_levels(center, column, row)};
            float min_levels = block_pixels == flash->block_pixels ? fabsf(flash->levels) : limits.levels;
            if (fabsf(spike.levels) <= min_levels ||
                fabsf(spike.levels) <= compute_limit(limits.levels, compute_lasting_change(level, spike)) ||
                is_spike_redistributed(center, spike) || is_spike_on_trajectory(center, spike, count_blocks(radius)) ||
                has_displaced_match(center, spike, radius))
                continue;
            *flash = (struct flash){.levels = spike.levels,
                                    .x = (column + 1) * BLOCK_STRIDE * scale,
                                    .y = (row + 1) * BLOCK_STRIDE * scale,
                                    .block_pixels = block_pixels};
        }
}

// Returns the next mip level, and sets the block means of `level`.
static struct mip_level create_next_level(struct mip_level *level) {
    struct mip_level next = {.channel_count = level->channel_count, .scale = 2 * level->scale};
    for (int channel = 0; channel < level->channel_count; channel++)
        for (int i = 0; i < FLICKER_WINDOW_SIZE; i++) {
            struct plane *plane = &level->planes[channel][i];
            if (!plane->texels)
                continue;
            next.planes[channel][i] = create_filtered_plane(plane, BLOCK_STRIDE);
            plane->block_means = create_filtered_plane(&next.planes[channel][i], 1).texels;
        }
    return next;
}

static void finish_level(struct mip_level *level) {
    for (int channel = 0; channel < level->channel_count; channel++)
        for (int i = 0; i < FLICKER_WINDOW_SIZE; i++) {
            free(level->planes[channel][i].texels);
            free(level->planes[channel][i].block_means);
        }
}

struct flash rf_flicker_find_flash(const struct image *const frames[FLICKER_WINDOW_SIZE],
                                   struct flicker_limits limits) {
    const struct image *frame = frames[FLICKER_CENTER_INDEX];
    struct mip_level level = {.channel_count = frame->channel_count, .scale = 1};
    for (int channel = 0; channel < level.channel_count; channel++)
        for (int i = 0; i < FLICKER_WINDOW_SIZE; i++)
            level.planes[channel][i] = frames[i] ? create_base_plane(frames[i], channel) : (struct plane){};
    const struct plane *center = &level.planes[0][FLICKER_CENTER_INDEX];
    struct flash flash = {};
    while (level.scale == 1 || MIN(center->width, center->height) >= BLOCK_SIDE) {
        struct mip_level next = create_next_level(&level);
        if ((float)(BLOCK_SIDE * level.scale) >= limits.block_pixels)
            for (int channel = 0; channel < level.channel_count; channel++)
                search_channel(frame, &level, channel, limits, &flash);
        finish_level(&level);
        level = next;
    }
    finish_level(&level);
    flash.x = MIN(flash.x, frame->width - 1);
    flash.y = MIN(flash.y, frame->height - 1);
    return flash;
}
