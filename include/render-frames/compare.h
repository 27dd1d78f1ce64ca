// Image files, image comparison and golden-image checks. Valid as C11 and C++17. Needs no GL.
//
// Coordinates are in pixels from the top-left corner. A level is 1/255 of full scale.
// Integer samples are sRGB-encoded, in host byte order, with straight alpha. Float samples are linear and
// premultiplied.
//
// A function that returns false has filled `error`. No function modifies its inputs or retains a pointer to them, and
// threads may call every function concurrently with separate outputs. Output pointers must not be null unless stated.
#ifndef RENDER_FRAMES_COMPARE_H
#define RENDER_FRAMES_COMPARE_H

#include <stddef.h>

#include <render-frames/error.h>

#ifdef __cplusplus
extern "C" {
#endif

enum rf_sample_type { RF_SAMPLE_U8, RF_SAMPLE_U16, RF_SAMPLE_F32 };

// Borrowed pixels. `pixels` and `row_stride` must be multiples of the sample size.
struct rf_image_view {
    const void *pixels; // the first sample of the top row
    int width, height;  // 1 to 1,000,000 each, and at most 2^28 pixels in all
    int channel_count;  // 1 (gray), 3 (RGB) or 4 (RGBA)
    enum rf_sample_type type;
    ptrdiff_t row_stride; // bytes from a row to the row below it; negative if the bottom row comes first in memory
};

// Pixels that the caller owns and frees with rf_image_release. Rows are top-down, without padding.
struct rf_image {
    void *pixels;
    struct rf_image_view view; // describes `pixels`
};

// Empty if `width` is 0.
struct rf_image_rect {
    int x, y, width, height;
};

// Returns a view of top-down rows without padding.
RF_API struct rf_image_view rf_image_view_create(const void *pixels, int width, int height, int channel_count,
                                                 enum rf_sample_type type);
// Returns `view` with its row order reversed, as the bottom-up rows of glReadPixels need. Copies no pixels.
RF_API struct rf_image_view rf_image_view_flip_rows(struct rf_image_view view);

// Reads a PNG, JPEG, BMP, TGA, TIFF, WebP, PPM, PGM, PFM, Radiance HDR or OpenEXR file as 3 or 4 channels, upright.
// Gamma and color profile tags are not applied. Further layers or pages are stacked below the first. On failure `image`
// is zeroed.
RF_NODISCARD RF_API bool rf_image_read(const char *path, struct rf_image *image, struct rf_error *error);
// Writes a lossless file atomically, and creates its parent directories. `path` must end in ".png" for integer samples
// and in ".exr" for floats. Gray is stored as RGB.
RF_NODISCARD RF_API bool rf_image_write(const char *path, const struct rf_image_view *image, struct rf_error *error);
// Frees the pixels and zeroes `image`. Accepts a zeroed image and a null pointer.
RF_API void rf_image_release(struct rf_image *image);

// In levels, except for the pixel count. A window metric takes the worst channel and ignores differences of 1 level.
enum rf_metric {
    RF_METRIC_OUTLIER,        // worst 8x8 window: mean distance outside the other image's 3x3 neighborhood range
    RF_METRIC_BIAS,           // worst 16x16 window: magnitude of the mean signed difference, each clamped to 8 levels
    RF_METRIC_WINDOW,         // worst 8x8 window: mean absolute difference
    RF_METRIC_MEAN,           // mean absolute difference of all compared samples
    RF_METRIC_MAX_DIFFERENCE, // largest absolute difference of a sample
    RF_METRIC_CHANGED_PIXELS, // number of pixels that differ
    RF_METRIC_COUNT
};

// The window metrics come first in enum rf_metric.
enum { RF_WINDOW_METRIC_COUNT = RF_METRIC_MEAN };

struct rf_metrics {
    double values[RF_METRIC_COUNT];
    struct rf_image_rect worst_windows[RF_WINDOW_METRIC_COUNT];
    struct rf_image_rect bounds; // of the changed pixels; for 8-bit images, of those that differ by more than 1 level
};

// FLIP perceptual error, from 0 to 1, at 67 pixels per degree. Float images use HDR-FLIP.
struct rf_flip_error {
    double mean, max;
};

// A set of limits.
enum rf_profile {
    RF_PROFILE_DEFAULT,      // tolerates another CPU or Mesa version
    RF_PROFILE_EXACT,        // tolerates no difference
    RF_PROFILE_CROSS_DRIVER, // tolerates another rasterizer
    RF_PROFILE_LOSSY         // tolerates another lossy encoding of the same source
};

// Start from rf_compare_get_default_options: a zeroed struct has limits of 0, and so requires identical images.
struct rf_compare_options {
    enum rf_profile profile;
    // By enum rf_metric. NaN selects the profile's limit, and INFINITY removes it. Any limit of 0 requires identical
    // images, and then no limit may be positive.
    double limits[RF_METRIC_COUNT];
    bool compute_flip; // fills rf_verdict.flip, which does not affect the status
    bool ignore_alpha; // compares only the stored colors; otherwise transparent pixels hide theirs, unless all do
    // Excluded from the comparison. A rectangle may extend past the right and bottom edges.
    const struct rf_image_rect *ignored_rects;
    size_t ignored_rect_count;
    // Excludes the pixels where the mask is neither black nor transparent. Must have the images' size. Unused if
    // `mask.pixels` is null.
    struct rf_image_view mask;
};

enum rf_verdict_status {
    RF_VERDICT_NOT_COMPARED,      // fails: the value in a zeroed verdict, and after an error
    RF_VERDICT_IDENTICAL,         // passes
    RF_VERDICT_WITHIN_LIMITS,     // passes
    RF_VERDICT_LIMIT_EXCEEDED,    // fails: see `exceeded_metric`
    RF_VERDICT_DEFECT,            // fails: the metrics are within the limits, but `diagnosis` names a defect
    RF_VERDICT_NONFINITE,         // fails: a sample is NaN, or is infinite in only one image
    RF_VERDICT_SIZE_MISMATCH,     // fails
    RF_VERDICT_GOLDEN_MISSING,    // fails
    RF_VERDICT_GOLDEN_UPDATED,    // passes: the golden file was created or replaced
    RF_VERDICT_METADATA_MISMATCH, // fails: two files differ in layer names, origin, exposure or the like
    RF_VERDICT_ID_MISMATCH        // fails: an integer channel of two EXR files differs, other than by a moved edge
};

// How the actual image deviates from the expected image.
enum rf_diagnosis {
    RF_DIAGNOSIS_NONE,
    // Translation by one pixel:
    RF_DIAGNOSIS_SHIFTED_LEFT,
    RF_DIAGNOSIS_SHIFTED_RIGHT,
    RF_DIAGNOSIS_SHIFTED_UP,
    RF_DIAGNOSIS_SHIFTED_DOWN,
    RF_DIAGNOSIS_SHIFTED_UP_LEFT,
    RF_DIAGNOSIS_SHIFTED_UP_RIGHT,
    RF_DIAGNOSIS_SHIFTED_DOWN_LEFT,
    RF_DIAGNOSIS_SHIFTED_DOWN_RIGHT,
    // Errors of the whole image:
    RF_DIAGNOSIS_BLANK,
    RF_DIAGNOSIS_FLIPPED_Y,
    RF_DIAGNOSIS_FLIPPED_X,
    RF_DIAGNOSIS_ROTATED_180,
    RF_DIAGNOSIS_RED_BLUE_SWAPPED,
    RF_DIAGNOSIS_SRGB_ENCODED_TWICE,
    RF_DIAGNOSIS_SRGB_NOT_ENCODED,
    // Found only under RF_PROFILE_CROSS_DRIVER or RF_PROFILE_LOSSY:
    RF_DIAGNOSIS_EDGES_MOVED,
    RF_DIAGNOSIS_AREA_TINTED,
    RF_DIAGNOSIS_ROW_DIFFERS,
    RF_DIAGNOSIS_COLUMN_DIFFERS,
    RF_DIAGNOSIS_SMOOTH_REGION_DIFFERS,
    RF_DIAGNOSIS_REGION_DIFFERS,
    RF_DIAGNOSIS_SMALL_FEATURES_DIFFER
};

// The result of a comparison. Owns no memory.
struct rf_verdict {
    enum rf_verdict_status status;
    bool passed;                    // follows from `status`
    bool has_metrics;               // the members after `reason` are valid
    char reason[400];               // one line of English; programs should test `status` and `diagnosis` instead
    enum rf_metric exceeded_metric; // the first metric above its limit, or RF_METRIC_COUNT
    enum rf_diagnosis diagnosis;
    struct rf_metrics metrics;
    struct rf_image_rect worst_region; // the region that `reason` names, or else the worst window
    double ignored_fraction;           // of all pixels, from 0 to 1
    struct rf_flip_error flip;
};

// Returns RF_PROFILE_DEFAULT with the profile's limits, and nothing excluded.
RF_API struct rf_compare_options rf_compare_get_default_options(void);

// Compares two images, which may differ in channel count and sample type. Returns true if it reached a verdict, whether
// or not that passes. `options` may be null for the defaults. `difference` may be null; it receives an 8-bit RGB
// visualization if images of equal size fail, and is zeroed otherwise.
RF_NODISCARD RF_API bool rf_compare_buffers(const struct rf_image_view *expected, const struct rf_image_view *actual,
                                            const struct rf_compare_options *options, struct rf_verdict *verdict,
                                            struct rf_image *difference, struct rf_error *error);

// The same for two image files. Also compares what rf_image_read cannot return, such as layer names and the exposure.
// Notes, such as one on different color tags, are appended to the reason.
RF_NODISCARD RF_API bool rf_compare_files(const char *expected_path, const char *actual_path,
                                          const struct rf_compare_options *options, struct rf_verdict *verdict,
                                          struct rf_image *difference, struct rf_error *error);

// The result of rf_golden_check. Owns no memory.
struct rf_golden_result {
    struct rf_verdict verdict;
    struct rf_error error; // the code is RF_OK unless an argument or a file operation failed
    char message[4096];    // for the test log: the golden's path, the reason or error, and the files written
};

// Compares `actual` with the file at `golden_path`, which is named as for rf_image_write. Returns true only if the
// check passes: a missing golden and an error both fail. `options` may be null for the defaults.
//
// A failure writes the actual image and, if the sizes are equal, a difference image: NAME.actual.png and NAME.diff.png
// for NAME.png, or NAME.actual.exr and NAME.exr.diff.png for NAME.exr. The files go to `output_directory`, or to the
// golden's directory if that is null. Each call first removes those of an earlier call.
//
// If the environment has RENDER_FRAMES_UPDATE=1, `actual` replaces a golden that is missing, corrupt or fails, and the
// check passes. An image that contains NaN never becomes a golden.
RF_NODISCARD RF_API bool rf_golden_check(const char *golden_path, const struct rf_image_view *actual,
                                         const struct rf_compare_options *options, const char *output_directory,
                                         struct rf_golden_result *result);

#ifdef __cplusplus
}
#endif

#endif
