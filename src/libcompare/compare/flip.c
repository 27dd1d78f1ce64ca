#include "compare/flip.h"

#include <float.h>
#include <math.h>
#include <string.h>

// The error is 0 where the neighborhoods are equal, so it is computed in tiles, and only in tiles that differ.
static constexpr int KERNEL_RADIUS = 10;
static constexpr int TILE_WIDTH = 128;
static constexpr int TILE_HEIGHT = 64;
static constexpr int PADDED_WIDTH = TILE_WIDTH + 2 * KERNEL_RADIUS;
static constexpr int PADDED_HEIGHT = TILE_HEIGHT + 2 * KERNEL_RADIUS;

enum kernel : int {
    KERNEL_LUMA,
    KERNEL_RED_GREEN,
    KERNEL_BLUE_WIDE,
    KERNEL_BLUE_NARROW,
    KERNEL_GAUSSIAN,
    KERNEL_EDGE,
    KERNEL_POINT,
    KERNEL_COUNT
};
enum feature : int { FEATURE_L, FEATURE_A, FEATURE_B, FEATURE_EDGE, FEATURE_POINT, FEATURE_COUNT };

static constexpr double PIXELS_PER_DEGREE = 67.0206;
// The D65 white point.
static constexpr float WHITE_X = 0.950428545F;
static constexpr float WHITE_Z = 1.088900371F;

struct workspace {
    float kernels[KERNEL_COUNT][KERNEL_RADIUS + 1]; // from the center out; only KERNEL_EDGE is antisymmetric
    float narrow_weight;                            // of KERNEL_BLUE_NARROW in the blue-yellow filter
    float max_color_error;                          // the error between pure green and pure blue
    float srgb_to_linear_table[256];
    float exposure;                                          // scales float samples
    float errors[TILE_HEIGHT][TILE_WIDTH];                   // the maximum over all exposures
    float opponent_channels[3][PADDED_HEIGHT][PADDED_WIDTH]; // y, x − y and y − z, relative to white
    float horizontal_pass[KERNEL_COUNT][PADDED_HEIGHT][TILE_WIDTH];
    float features[2][FEATURE_COUNT][TILE_HEIGHT][TILE_WIDTH];
};

// Scales the positive weights of the whole kernel to sum to 1, and the negative ones to −1.
static double normalize_kernel(float *kernel, bool is_antisymmetric) {
    double sums[2] = {0, 0};
    for (int i = 0; i <= KERNEL_RADIUS; i++)
        sums[kernel[i] < 0] += fabsf(kernel[i]) * (i && !is_antisymmetric ? 2.0 : 1.0);
    for (int i = 0; i <= KERNEL_RADIUS; i++)
        kernel[i] = (float)(kernel[i] / sums[kernel[i] < 0]);
    return sums[0];
}

static inline float compute_cube_root(float x) {
    union {
        float number;
        int32_t bits;
    } estimate = {.number = x};
    estimate.bits = (int32_t)((float)estimate.bits * (1.0F / 3)) + 0x2A510000; // a third of the exponent
    float root = estimate.number;
    for (int i = 0; i < 2; i++) // Halley's method
        root *= (root * root * root + 2 * x) / (2 * root * root * root + x);
    return root;
}

static inline float apply_lab_curve(float t) {
    const float knee = 216.0F / 24389;
    return compute_cube_root(MAX(t, knee)) + MIN(t - knee, 0) * (841.0F / 108);
}

// Linear RGB to CIELab, with the Hunt effect.
static inline void convert_rgb_to_lab(float red, float green, float blue, float *l, float *a, float *b) {
    red = CLAMP(red, 0, 1);
    green = CLAMP(green, 0, 1);
    blue = CLAMP(blue, 0, 1);
    float x = apply_lab_curve((0.412386563F * red + 0.357591491F * green + 0.180450491F * blue) * (1 / WHITE_X));
    float y = apply_lab_curve(0.212636822F * red + 0.715182982F * green + 0.072180196F * blue);
    float z = apply_lab_curve((0.019330620F * red + 0.119197164F * green + 0.950372587F * blue) * (1 / WHITE_Z));
    *l = 116 * y - 16;
    *a = 5 * *l * (x - y);
    *b = 2 * *l * (y - z);
}

static inline float compute_hyab_distance(float l, float a, float b) {
    return fabsf(l) + sqrtf(a * a + b * b);
}

static void init_workspace(struct workspace *workspace) {
    static const double spreads[] = {
        [KERNEL_LUMA] = 0.0047, [KERNEL_RED_GREEN] = 0.0053, [KERNEL_BLUE_WIDE] = 0.04, [KERNEL_BLUE_NARROW] = 0.025};
    const double sigma = 0.041 * PIXELS_PER_DEGREE;
    double sums[KERNEL_COUNT];
    for (int i = 0; i <= KERNEL_RADIUS; i++) {
        for (int k = KERNEL_LUMA; k <= KERNEL_BLUE_NARROW; k++)
            workspace->kernels[k][i] = (float)exp(-pow(M_PI * i / PIXELS_PER_DEGREE, 2) / spreads[k]);
        double gaussian = i <= ceil(3 * sigma) ? exp(-i * i / (2 * sigma * sigma)) : 0;
        workspace->kernels[KERNEL_GAUSSIAN][i] = (float)gaussian;
        workspace->kernels[KERNEL_EDGE][i] = (float)(i * gaussian);
        workspace->kernels[KERNEL_POINT][i] = (float)((i * i / (sigma * sigma) - 1) * gaussian);
    }
    for (int k = 0; k < KERNEL_COUNT; k++)
        sums[k] = normalize_kernel(workspace->kernels[k], k == KERNEL_EDGE);
    double wide = 34.1 * pow(sums[KERNEL_BLUE_WIDE], 2) / sqrt(spreads[KERNEL_BLUE_WIDE]),
           narrow = 13.5 * pow(sums[KERNEL_BLUE_NARROW], 2) / sqrt(spreads[KERNEL_BLUE_NARROW]);
    workspace->narrow_weight = (float)(narrow / (wide + narrow));
    for (int level = 0; level < 256; level++)
        workspace->srgb_to_linear_table[level] = rf_srgb_to_linear((float)level / 255);
    float green[3], blue[3];
    convert_rgb_to_lab(0, 1, 0, &green[FEATURE_L], &green[FEATURE_A], &green[FEATURE_B]);
    convert_rgb_to_lab(0, 0, 1, &blue[FEATURE_L], &blue[FEATURE_A], &blue[FEATURE_B]);
    workspace->max_color_error =
        powf(compute_hyab_distance(green[FEATURE_L] - blue[FEATURE_L], green[FEATURE_A] - blue[FEATURE_A],
                                   green[FEATURE_B] - blue[FEATURE_B]),
             0.7F);
}

// Convolves one row of a tile. `tap_stride` is 1 for a horizontal pass, and the row stride for a vertical pass.
SIMD_TARGET_CLONES static void convolve_row(float *restrict destination, const float *source, ptrdiff_t tap_stride,
                                            const struct workspace *workspace, enum kernel kernel) {
    const float *weights = workspace->kernels[kernel], sign = kernel == KERNEL_EDGE ? -1 : 1;
    for (int x = 0; x < TILE_WIDTH; x++) {
        float sum = weights[0] * source[x];
#pragma GCC unroll 10
        for (int i = 1; i <= KERNEL_RADIUS; i++)
            sum += weights[i] * (source[x + i * tap_stride] + sign * source[x - i * tap_stride]);
        destination[x] = sum;
    }
}

// HDR-FLIP tone-maps each exposure with this fit to ACES: (a x² + b x) / (c x² + d x + e).
static const float aces_coefficients[] = {0.6F * 0.6F * 2.51F, 0.6F * 0.03F, 0.6F * 0.6F * 2.43F, 0.6F * 0.59F, 0.14F};

static inline float tonemap_aces(float x) {
    const float max_input = 1e9F;
    x = CLAMP(x, 0, max_input);
    return MIN((aces_coefficients[0] * x + aces_coefficients[1]) * x /
                   ((aces_coefficients[2] * x + aces_coefficients[3]) * x + aces_coefficients[4]),
               1);
}

// Exposures from the one that tone-maps the maximum luminance to 0.85, to the one that maps the median to 0.85.
struct exposure_range {
    float start_stops, step_stops;
    int count;
};

// Radix selection in two passes of 16 bits. The bit patterns of positive floats sort like their values.
static float find_median(const float *values, size_t count) {
    static constexpr int RADIX_BITS = 16;
    uint32_t median_bits = 0;
    for (size_t shift = RADIX_BITS, rank = count / 2, pass = 0; pass < 2; pass++, shift = 0) {
        size_t *counts = rf_memory_alloc_zeroed(1 << RADIX_BITS, sizeof *counts), bucket = 0;
        for (size_t i = 0; i < count; i++)
            counts[(uint16_t)(rf_float_to_bits(values[i]) >> shift)] +=
                !pass || rf_float_to_bits(values[i]) >> RADIX_BITS == median_bits >> RADIX_BITS;
        while (rank >= counts[bucket])
            rank -= counts[bucket++];
        median_bits |= (uint32_t)(bucket << shift);
        free(counts);
    }
    return rf_float_from_bits(median_bits);
}

static struct exposure_range compute_exposure_range(const struct image *expected) {
    const float target = 0.85F, a = aces_coefficients[0] - target * aces_coefficients[2],
                b = aces_coefficients[1] - target * aces_coefficients[3], c = -target * aces_coefficients[4];
    if (expected->type != RF_SAMPLE_F32)
        return (struct exposure_range){.count = 1};
    float *luminances = rf_memory_alloc_zeroed(rf_image_get_pixel_count(expected), sizeof *luminances),
          max_luminance = FLT_EPSILON;
    for (size_t i = 0; i < rf_image_get_pixel_count(expected); i++) {
        const float *pixel = expected->pixels_f32 + i * (size_t)expected->channel_count;
        float luminance = 0.2126F * pixel[0] + 0.7152F * pixel[1] + 0.0722F * pixel[2];
        luminances[i] = isfinite(luminance) ? MAX(luminance, FLT_EPSILON) : FLT_EPSILON;
        max_luminance = MAX(max_luminance, luminances[i]);
    }
    float target_luminance = (sqrtf(b * b - 4 * a * c) - b) / (2 * a),
          range_stops = log2f(max_luminance) - log2f(find_median(luminances, rf_image_get_pixel_count(expected)));
    int count = MAX((int)ceilf(range_stops), 2);
    free(luminances);
    return (struct exposure_range){.start_stops = log2f(target_luminance / max_luminance),
                                   .step_stops = range_stops / (float)(count - 1),
                                   .count = count};
}

static inline float load_linear_sample(const struct workspace *workspace, enum rf_sample_type type, const void *pixel,
                                       int channel) {
    if (type == RF_SAMPLE_U8)
        return workspace->srgb_to_linear_table[((const uint8_t *)pixel)[channel]];
    return type == RF_SAMPLE_U16 ? rf_srgb_to_linear((float)((const uint16_t *)pixel)[channel] / UINT16_MAX)
                                 : tonemap_aces(((const float *)pixel)[channel] * workspace->exposure);
}

static void load_row(struct workspace *workspace, const struct image *image, int left, int y, int row) {
    for (int i = 0; i < PADDED_WIDTH; i++) {
        const uint8_t *pixel = rf_image_get_pixel(image, CLAMP(left + i - KERNEL_RADIUS, 0, image->width - 1),
                                                  CLAMP(y, 0, image->height - 1));
        float red = load_linear_sample(workspace, image->type, pixel, 0),
              green = load_linear_sample(workspace, image->type, pixel, 1),
              blue = load_linear_sample(workspace, image->type, pixel, 2);
        float luma = workspace->opponent_channels[0][row][i] =
            0.212636822F * red + 0.715182982F * green + 0.072180196F * blue;
        workspace->opponent_channels[1][row][i] =
            (0.412386563F * red + 0.357591491F * green + 0.180450491F * blue) * (1 / WHITE_X) - luma;
        workspace->opponent_channels[2][row][i] =
            luma - (0.019330620F * red + 0.119197164F * green + 0.950372587F * blue) * (1 / WHITE_Z);
    }
}

SIMD_TARGET_CLONES static void compute_row_features(struct workspace *workspace, int image_index, int y) {
    // The horizontal and the vertical kernel of each separable filter.
    static const enum kernel passes[][2] = {
        {KERNEL_LUMA, KERNEL_LUMA},           {KERNEL_RED_GREEN, KERNEL_RED_GREEN},
        {KERNEL_BLUE_WIDE, KERNEL_BLUE_WIDE}, {KERNEL_BLUE_NARROW, KERNEL_BLUE_NARROW},
        {KERNEL_EDGE, KERNEL_GAUSSIAN},       {KERNEL_GAUSSIAN, KERNEL_EDGE},
        {KERNEL_POINT, KERNEL_GAUSSIAN},      {KERNEL_GAUSSIAN, KERNEL_POINT}};
    float filtered[ARRAY_SIZE(passes)][TILE_WIDTH], lab[3][TILE_WIDTH], narrow_weight = workspace->narrow_weight;
    for (size_t i = 0; i < ARRAY_SIZE(passes); i++)
        convolve_row(filtered[i],
                     &workspace->horizontal_pass[passes[i][0]][0][0] + (ptrdiff_t)(y + KERNEL_RADIUS) * TILE_WIDTH,
                     TILE_WIDTH, workspace, passes[i][1]);
    for (int i = 0; i < TILE_WIDTH; i++) {
        float x = (filtered[0][i] + filtered[1][i]) * WHITE_X, luma = filtered[0][i],
              z = (luma - filtered[2][i] - (filtered[3][i] - filtered[2][i]) * narrow_weight) * WHITE_Z;
        convert_rgb_to_lab(3.241003275F * x - 1.537398934F * luma - 0.498615861F * z,
                           -0.969224334F * x + 1.875930071F * luma + 0.041554224F * z,
                           0.055639423F * x - 0.204011202F * luma + 1.057148933F * z, &lab[FEATURE_L][i],
                           &lab[FEATURE_A][i], &lab[FEATURE_B][i]);
    }
    for (int i = 0; i < TILE_WIDTH; i++) {
        for (int c = FEATURE_L; c <= FEATURE_B; c++)
            workspace->features[image_index][c][y][i] = lab[c][i];
        workspace->features[image_index][FEATURE_EDGE][y][i] =
            sqrtf(filtered[4][i] * filtered[4][i] + filtered[5][i] * filtered[5][i]);
        workspace->features[image_index][FEATURE_POINT][y][i] =
            sqrtf(filtered[6][i] * filtered[6][i] + filtered[7][i] * filtered[7][i]);
    }
}

static void compute_tile_features(struct workspace *workspace, int image_index, const struct image *image,
                                  struct rf_image_rect tile) {
    static const int source_channels[KERNEL_COUNT] = {
        [KERNEL_RED_GREEN] = 1, [KERNEL_BLUE_WIDE] = 2, [KERNEL_BLUE_NARROW] = 2};
    for (int row = 0; row < tile.height + 2 * KERNEL_RADIUS; row++) {
        load_row(workspace, image, tile.x, tile.y + row - KERNEL_RADIUS, row);
        for (enum kernel k = 0; k < KERNEL_COUNT; k++)
            convolve_row(workspace->horizontal_pass[k][row],
                         workspace->opponent_channels[source_channels[k]][row] + KERNEL_RADIUS, 1, workspace, k);
    }
    for (int y = 0; y < tile.height; y++)
        compute_row_features(workspace, image_index, y);
}

static float compute_pixel_error(const struct workspace *workspace, int x, int y) {
    float differences[FEATURE_COUNT];
    for (int i = 0; i < FEATURE_COUNT; i++)
        differences[i] = workspace->features[0][i][y][x] - workspace->features[1][i][y][x];
    float distance = compute_hyab_distance(differences[FEATURE_L], differences[FEATURE_A], differences[FEATURE_B]);
    if (distance == 0)
        return 0;
    float color = powf(distance, 0.7F) / workspace->max_color_error;
    color = color < 0.4F ? color * (0.95F / 0.4F) : 0.95F + (color - 0.4F) * (0.05F / 0.6F);
    return powf(color,
                1 - sqrtf(MAX(fabsf(differences[FEATURE_EDGE]), fabsf(differences[FEATURE_POINT])) * (float)M_SQRT1_2));
}

static bool has_neighborhood_difference(const struct image *a, const struct image *b, struct rf_image_rect tile) {
    int left = MAX(tile.x - KERNEL_RADIUS, 0), right = MIN(tile.x + tile.width + KERNEL_RADIUS, a->width);
    for (int y = MAX(tile.y - KERNEL_RADIUS, 0); y < MIN(tile.y + tile.height + KERNEL_RADIUS, a->height); y++)
        if (memcmp(rf_image_get_pixel(a, left, y), rf_image_get_pixel(b, left, y),
                   (size_t)(right - left) * rf_image_get_bytes_per_pixel(a)) != 0)
            return true;
    return false;
}

// The color map runs from black through purple and orange to pale yellow.
static void apply_colormap(uint8_t *pixel, float error) {
    static const float stops[][3] = {{0, 0, 0}, {84, 20, 124}, {184, 56, 120}, {250, 136, 96}, {252, 250, 190}};
    float position = 4 * CLAMP(error, 0, 0.9999F);
    int stop = (int)position;
    for (int c = 0; c < 3; c++)
        pixel[c] = (uint8_t)(stops[stop][c] + (stops[stop + 1][c] - stops[stop][c]) * (position - (float)stop));
}

static void compute_tile_errors(struct workspace *workspace, const struct image *expected, const struct image *actual,
                                struct rf_image_rect tile, struct exposure_range exposures) {
    memset(workspace->errors, 0, sizeof workspace->errors);
    for (int i = 0; i < exposures.count; i++) {
        workspace->exposure = exp2f(exposures.start_stops + (float)i * exposures.step_stops);
        compute_tile_features(workspace, 0, expected, tile);
        compute_tile_features(workspace, 1, actual, tile);
        for (int y = 0; y < tile.height; y++)
            for (int x = 0; x < tile.width; x++) {
                float error = compute_pixel_error(workspace, x, y);
                workspace->errors[y][x] = MAX(error, workspace->errors[y][x]);
            }
    }
}

static void accumulate_tile_errors(const struct workspace *workspace, struct rf_image_rect tile,
                                   struct rf_flip_error *flip, struct image *heatmap) {
    for (int y = 0; y < tile.height; y++)
        for (int x = 0; x < tile.width; x++) {
            float error = workspace->errors[y][x];
            flip->mean += error;
            flip->max = MAX(flip->max, error);
            if (heatmap)
                apply_colormap(rf_image_get_pixel(heatmap, tile.x + x, tile.y + y), error);
        }
}

struct rf_flip_error rf_flip_compute_error(const struct image *expected, const struct image *actual,
                                           struct image *heatmap) {
    struct rf_flip_error flip = {.mean = 0, .max = 0};
    struct workspace *workspace = rf_memory_realloc(nullptr, 1, sizeof *workspace);
    struct exposure_range exposures = compute_exposure_range(expected);
    init_workspace(workspace);
    if (heatmap) {
        rf_image_init(heatmap, expected->width, expected->height, 3);
        memset(heatmap->pixels, 0, rf_image_get_sample_count(heatmap));
    }
    for (int y = 0; y < expected->height; y += TILE_HEIGHT)
        for (int x = 0; x < expected->width; x += TILE_WIDTH) {
            struct rf_image_rect tile = {.x = x,
                                         .y = y,
                                         .width = MIN(TILE_WIDTH, expected->width - x),
                                         .height = MIN(TILE_HEIGHT, expected->height - y)};
            if (!has_neighborhood_difference(expected, actual, tile))
                continue;
            compute_tile_errors(workspace, expected, actual, tile, exposures);
            accumulate_tile_errors(workspace, tile, &flip, heatmap);
        }
    free(workspace);
    flip.mean /= (double)rf_image_get_pixel_count(expected);
    return flip;
}
