#include "video/video_frame.h"

#include "video/yuv420.h"

const struct pixel_format rf_pixel_formats[] = {
    {.name = "yuv420p", .type = RF_SAMPLE_U8, .channel_count = 3, .is_yuv = true, .chroma_shift = 1},
    {.name = "yuvj420p",
     .type = RF_SAMPLE_U8,
     .channel_count = 3,
     .is_yuv = true,
     .chroma_shift = 1,
     .is_full_range = true},
    {.name = "yuv444p", .type = RF_SAMPLE_U8, .channel_count = 3, .is_yuv = true},
    {.name = "yuvj444p", .type = RF_SAMPLE_U8, .channel_count = 3, .is_yuv = true, .is_full_range = true},
    {.name = "yuva420p", .type = RF_SAMPLE_U8, .channel_count = 4, .is_yuv = true, .chroma_shift = 1},
    {.name = "yuva444p", .type = RF_SAMPLE_U8, .channel_count = 4, .is_yuv = true},
    {.name = "yuv420p16le", .type = RF_SAMPLE_U16, .channel_count = 3, .is_yuv = true, .chroma_shift = 1},
    {.name = "yuv444p16le", .type = RF_SAMPLE_U16, .channel_count = 3, .is_yuv = true},
    {.name = "yuva444p16le", .type = RF_SAMPLE_U16, .channel_count = 4, .is_yuv = true},
    {.name = "rgb24", .type = RF_SAMPLE_U8, .channel_count = 3},
    {.name = "rgba", .type = RF_SAMPLE_U8, .channel_count = 4},
    {.name = "rgb48le", .type = RF_SAMPLE_U16, .channel_count = 3},
    {.name = "rgba64le", .type = RF_SAMPLE_U16, .channel_count = 4},
    {},
};

// The first samples of one row in each plane.
struct yuv_row {
    const void *luma, *cb, *cr, *alpha;
};

const struct pixel_format *rf_pixel_format_find(const char *name) {
    for (const struct pixel_format *format = rf_pixel_formats; format->name; format++)
        if (strcmp(format->name, name) == 0)
            return format;
    return nullptr;
}

static size_t get_chroma_extent(const struct video_frame *frame, int extent) {
    return (size_t)(extent + frame->format->chroma_shift) >> frame->format->chroma_shift;
}

size_t rf_video_frame_get_size(const struct video_frame *frame) {
    size_t pixel_count = (size_t)frame->width * (size_t)frame->height;
    size_t chroma_count = get_chroma_extent(frame, frame->width) * get_chroma_extent(frame, frame->height);
    return (pixel_count * (size_t)(frame->format->channel_count - 2) + 2 * chroma_count) << frame->format->type;
}

static int get_plane_count(const struct video_frame *frame) {
    return frame->format->is_yuv ? frame->format->channel_count : 1;
}

static bool is_chroma_plane(int plane_index) {
    return plane_index == 1 || plane_index == 2;
}

static size_t get_row_size(const struct video_frame *frame, int plane_index) {
    size_t width = is_chroma_plane(plane_index) ? get_chroma_extent(frame, frame->width) : (size_t)frame->width;
    return width * (size_t)(frame->format->channel_count / get_plane_count(frame)) << frame->format->type;
}

static size_t get_row_count(const struct video_frame *frame, int plane_index) {
    return is_chroma_plane(plane_index) ? get_chroma_extent(frame, frame->height) : (size_t)frame->height;
}

static const uint8_t *get_plane_row(const struct video_frame *frame, int plane_index, size_t y) {
    if (!frame->data)
        return frame->borrowed_planes[plane_index].samples + (ptrdiff_t)y * frame->borrowed_planes[plane_index].stride;
    const uint8_t *plane = frame->data;
    for (int i = 0; i < plane_index; i++)
        plane += get_row_count(frame, i) * get_row_size(frame, i);
    return plane + y * get_row_size(frame, plane_index);
}

const void *rf_video_frame_get_luma_row(const struct video_frame *frame, int y) {
    return get_plane_row(frame, 0, (size_t)y);
}

// Stores the planes without padding.
static void pack_planes(uint8_t *data, const struct video_frame *frame) {
    for (int plane = 0; plane < get_plane_count(frame); plane++)
        for (size_t y = 0; y < get_row_count(frame, plane); y++)
            data = mempcpy(data, get_plane_row(frame, plane, y), get_row_size(frame, plane));
}

bool rf_video_frames_are_equal(const struct video_frame *a, const struct video_frame *b) {
    if (a->width != b->width || a->height != b->height || a->format != b->format)
        return false;
    if (strcmp(a->tags.range, b->tags.range) != 0 || strcmp(a->tags.matrix, b->tags.matrix) != 0)
        return false;
    for (int plane = 0; a != b && plane < get_plane_count(a); plane++)
        for (size_t y = 0, size = get_row_size(a, plane); y < get_row_count(a, plane); y++)
            if (memcmp(get_plane_row(a, plane, y), get_plane_row(b, plane, y), size) != 0)
                return false;
    return true;
}

void rf_video_frame_copy(struct video_frame *copy, const struct video_frame *source) {
    uint8_t *data = rf_memory_realloc(copy->data, rf_video_frame_get_size(source), 1);
    *copy = *source;
    copy->data = data;
    pack_planes(data, source);
}

void rf_video_frame_finish(struct video_frame *frame) {
    free(frame->data);
    *frame = (struct video_frame){};
}

static struct yuv_transform compute_transform(const struct video_frame *frame) {
    // The luma weights of ITU-T H.273. The first row, BT.601, also serves every other tag.
    static const struct {
        const char *name;
        float red, blue;
    } matrices[] = {{"bt470bg", 0.299F, 0.114F},   {"bt709", 0.2126F, 0.0722F},   {"bt2020nc", 0.2627F, 0.0593F},
                    {"bt2020c", 0.2627F, 0.0593F}, {"smpte240m", 0.212F, 0.087F}, {"fcc", 0.3F, 0.11F}};
    size_t index = ARRAY_SIZE(matrices) - 1;
    while (index && strcmp(matrices[index].name, frame->tags.matrix) != 0)
        index--;
    float red = matrices[index].red, blue = matrices[index].blue, green = 1 - red - blue;
    bool is_full_range = frame->format->is_full_range || strcmp(frame->tags.range, "pc") == 0;
    float level = frame->format->type == RF_SAMPLE_U8 ? 1 : 256, full_scale = 256 * level - 1;
    float chroma_scale = is_full_range ? 2 : 2 * full_scale / (224 * level);
    return (struct yuv_transform){.black = is_full_range ? 0 : 16 * level,
                                  .neutral = 128 * level,
                                  .luma = is_full_range ? 1 : full_scale / (219 * level),
                                  .red_cr = chroma_scale * (1 - red),
                                  .green_cb = chroma_scale * (1 - blue) * blue / green,
                                  .green_cr = chroma_scale * (1 - red) * red / green,
                                  .blue_cb = chroma_scale * (1 - blue)};
}

static struct yuv_row get_yuv_row(const struct video_frame *frame, int y) {
    size_t chroma_y = (size_t)y >> frame->format->chroma_shift;
    return (struct yuv_row){.luma = get_plane_row(frame, 0, (size_t)y),
                            .cb = get_plane_row(frame, 1, chroma_y),
                            .cr = get_plane_row(frame, 2, chroma_y),
                            .alpha = frame->format->channel_count == 4 ? get_plane_row(frame, 3, (size_t)y) : nullptr};
}

static inline float load_sample(const void *row, int x, enum rf_sample_type type) {
    return type == RF_SAMPLE_U8 ? (float)((const uint8_t *)row)[x] : (float)((const uint16_t *)row)[x];
}

// The general path, for every YUV format.
static void convert_yuv(const struct video_frame *frame, const struct yuv_transform *transform, struct image *image) {
    enum rf_sample_type type = image->type;
    int chroma_shift = frame->format->chroma_shift;
    size_t sample_index = 0;
    for (int y = 0; y < frame->height; y++) {
        struct yuv_row row = get_yuv_row(frame, y);
        for (int x = 0; x < frame->width; x++) {
            float luma = transform->luma * (load_sample(row.luma, x, type) - transform->black) + 0.5F;
            float cb = load_sample(row.cb, x >> chroma_shift, type) - transform->neutral;
            float cr = load_sample(row.cr, x >> chroma_shift, type) - transform->neutral;
            const float pixel[] = {luma + transform->red_cr * cr,
                                   luma - transform->green_cb * cb - transform->green_cr * cr,
                                   luma + transform->blue_cb * cb, row.alpha ? load_sample(row.alpha, x, type) : 0};
            for (int c = 0; c < image->channel_count; c++, sample_index++)
                if (type == RF_SAMPLE_U8)
                    image->pixels[sample_index] = (uint8_t)CLAMP(pixel[c], 0, UINT8_MAX);
                else
                    image->pixels_u16[sample_index] = (uint16_t)CLAMP(pixel[c], 0, UINT16_MAX);
        }
    }
}

bool rf_video_frame_is_yuv420(const struct video_frame *frame) {
    const struct pixel_format *format = frame->format;
    return format->type == RF_SAMPLE_U8 && format->channel_count == 3 && format->chroma_shift;
}

void rf_video_frame_convert_rows(const struct video_frame *frame, uint8_t *pixels, int first_row, int row_count) {
    struct yuv_transform transform = compute_transform(frame);
    struct yuv420_coefficients coefficients = rf_yuv420_compute_coefficients(&transform);
    size_t width = (size_t)frame->width;
    for (int y = 0; y < row_count; y += 2, pixels += 6 * width) {
        struct yuv_row row = get_yuv_row(frame, first_row + y);
        int second_y = MIN(y + 1, row_count - 1);
        const struct yuv420_row_pair rows = {
            .rgb = {pixels, pixels + 3 * width * (size_t)(second_y - y)},
            .luma = {row.luma, rf_video_frame_get_luma_row(frame, first_row + second_y)},
            .cb = row.cb,
            .cr = row.cr,
            .width = width};
        rf_yuv420_convert_rows(&rows, coefficients);
    }
}

void rf_video_frame_convert(const struct video_frame *frame, struct image *image) {
    const struct pixel_format *format = frame->format;
    if (image->width != frame->width || image->height != frame->height ||
        image->channel_count != format->channel_count || image->type != format->type) {
        rf_image_finish(image);
        rf_image_init_with_type(image, frame->width, frame->height, format->channel_count, format->type);
    }
    struct yuv_transform transform = compute_transform(frame);
    if (!format->is_yuv)
        pack_planes(image->pixels, frame);
    else if (rf_video_frame_is_yuv420(frame))
        rf_video_frame_convert_rows(frame, image->pixels, 0, frame->height);
    else
        convert_yuv(frame, &transform, image);
}
