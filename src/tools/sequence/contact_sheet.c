#include "sequence/contact_sheet.h"

#include <stb_easy_font.h>
#include <stdio.h>

static constexpr int GAP_PIXELS = 4;
static constexpr int CAPTION_HEIGHT_UNITS = 12; // font units
static constexpr uint8_t BACKGROUND_LEVEL = 32;
static constexpr uint8_t TEXT_LEVEL = 235;

struct sheet_layout {
    int column_count;
    int font_scale;              // pixels per font unit
    struct frame_size cell_size; // a frame, its caption and one gap
    struct frame_size sheet_size;
};

static struct sheet_layout compute_layout(int frame_count, struct frame_size frame_size) {
    constexpr int MAX_FRAME_WIDTH_UNITS = 200;
    int column_count = (int)ceil(sqrt(frame_count)), row_count = (frame_count + column_count - 1) / column_count;
    int font_scale = 1 + frame_size.width / MAX_FRAME_WIDTH_UNITS;
    struct frame_size cell_size = {.width = frame_size.width + GAP_PIXELS,
                                   .height = frame_size.height + CAPTION_HEIGHT_UNITS * font_scale + GAP_PIXELS};
    return (struct sheet_layout){.column_count = column_count,
                                 .font_scale = font_scale,
                                 .cell_size = cell_size,
                                 .sheet_size = {.width = GAP_PIXELS + column_count * cell_size.width,
                                                .height = GAP_PIXELS + row_count * cell_size.height}};
}

bool rf_contact_sheet_check_size(int frame_count, struct frame_size frame_size, struct rf_error *error) {
    struct frame_size size = compute_layout(frame_count, frame_size).sheet_size;
    if (MAX(size.width, size.height) > MAX_IMAGE_DIMENSION)
        return FAIL(error, RF_ERROR_LIMIT_EXCEEDED,
                    "--sheet %d: the sheet is %dx%d; the limit is %d pixels per side; lower --size, which applies to "
                    "each frame",
                    frame_count, size.width, size.height, MAX_IMAGE_DIMENSION);
    return true;
}

static void fill_rect(struct image *sheet, struct rf_image_rect rect, uint8_t level) {
    const uint8_t color[] = {level, level, level, UINT8_MAX};
    for (int y = rect.y; y < rect.y + rect.height; y++)
        for (int x = rect.x; x < rect.x + rect.width; x++)
            memcpy(rf_image_get_pixel(sheet, x, y), color, (size_t)sheet->channel_count);
}

static void draw_timestamp(struct image *sheet, struct rf_image_rect caption, int font_scale, double time) {
    constexpr int MAX_QUADS = 256;
    constexpr float TOP_MARGIN_UNITS = 3;
    struct {
        float x, y, z;
        uint8_t color[4];
    } quads[MAX_QUADS][4];
    char text[32];
    snprintf(text, sizeof text, "%.9g s", round(1e3 * time) / 1e3);
    int quad_count = stb_easy_font_print(0, TOP_MARGIN_UNITS, text, nullptr, quads, sizeof quads);
    for (int i = 0; i < quad_count; i++) {
        int left = font_scale * (int)quads[i][0].x, top = font_scale * (int)quads[i][0].y;
        int right = MIN(font_scale * (int)quads[i][2].x, caption.width);
        int bottom = MIN(font_scale * (int)quads[i][2].y, caption.height);
        struct rf_image_rect rect = {
            .x = caption.x + left, .y = caption.y + top, .width = right - left, .height = bottom - top};
        fill_rect(sheet, rect, TEXT_LEVEL);
    }
}

void rf_contact_sheet_add_frame(struct image *sheet, int frame_count, int cell_index, const struct image *frame,
                                double time) {
    struct sheet_layout layout =
        compute_layout(frame_count, (struct frame_size){.width = frame->width, .height = frame->height});
    if (!sheet->pixels) {
        rf_image_init(sheet, layout.sheet_size.width, layout.sheet_size.height, frame->channel_count);
        fill_rect(sheet, (struct rf_image_rect){.width = sheet->width, .height = sheet->height}, BACKGROUND_LEVEL);
    }
    int left = GAP_PIXELS + cell_index % layout.column_count * layout.cell_size.width;
    int top = GAP_PIXELS + cell_index / layout.column_count * layout.cell_size.height;
    for (int y = 0; y < frame->height; y++)
        memcpy(rf_image_get_pixel(sheet, left, top + y), rf_image_get_pixel(frame, 0, y),
               rf_image_get_samples_per_row(frame));
    struct rf_image_rect caption = {
        .x = left, .y = top + frame->height, .width = frame->width, .height = CAPTION_HEIGHT_UNITS * layout.font_scale};
    draw_timestamp(sheet, caption, layout.font_scale, time);
}
