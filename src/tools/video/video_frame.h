// One decoded video frame in ffmpeg's pixel layout, and its conversion to an RGB image.
#pragma once

#include "image/image.h"

// Samples are in host byte order, and alpha is straight.
struct pixel_format {
    const char *name; // ffmpeg's
    enum rf_sample_type type;
    int channel_count;  // 3, or 4 with alpha
    bool is_yuv;        // planar Y, Cb, Cr and alpha; otherwise interleaved RGB
    int chroma_shift;   // 1 if the chroma planes have half the width and height, rounded up
    bool is_full_range; // whatever the frame's tag says
};

// The formats that are converted here. ffmpeg converts any other to the one that loses least. Ends with an unnamed row.
extern const struct pixel_format rf_pixel_formats[];

constexpr size_t COLOR_TAG_CAPACITY = 32;

// ffmpeg's names for a frame's color tags, or "unknown".
struct color_tags {
    char range[COLOR_TAG_CAPACITY], matrix[COLOR_TAG_CAPACITY];
    char primaries[COLOR_TAG_CAPACITY], transfer[COLOR_TAG_CAPACITY];
};

struct video_plane {
    const uint8_t *samples;
    ptrdiff_t stride; // in bytes
};

struct video_frame {
    int width, height; // after the file's rotation is applied
    const struct pixel_format *format;
    struct color_tags tags;
    double pixel_aspect_ratio;
    double time_seconds;                   // since the first frame
    uint8_t *data;                         // owned; planes and rows have no padding
    struct video_plane borrowed_planes[4]; // used if `data` is nullptr
};

// Returns nullptr for a name that is not in rf_pixel_formats.
const struct pixel_format *rf_pixel_format_find(const char *name);
// Returns the size of `data` in bytes.
size_t rf_video_frame_get_size(const struct video_frame *frame);
// Returns row `y` of a YUV frame's luma plane.
const void *rf_video_frame_get_luma_row(const struct video_frame *frame, int y);
// Returns true if both frames have the same samples, in the same layout and with the same tags.
bool rf_video_frames_are_equal(const struct video_frame *a, const struct video_frame *b);
// Replaces `copy`, which is zeroed or an earlier copy. The copy owns its data.
void rf_video_frame_copy(struct video_frame *copy, const struct video_frame *source);
// Applies the frame's matrix and range, where untagged means limited-range BT.601, as in ffmpeg. Primaries and transfer
// function are not applied. `image` is zeroed or the result of an earlier call, whose pixels are then reused.
void rf_video_frame_convert(const struct video_frame *frame, struct image *image);
// Returns true for 8-bit 4:2:0 without alpha.
bool rf_video_frame_is_yuv420(const struct video_frame *frame);
// Converts part of such a frame in the same way, to 8-bit RGB rows without padding. `first_row` must be even.
void rf_video_frame_convert_rows(const struct video_frame *frame, uint8_t *pixels, int first_row, int row_count);
void rf_video_frame_finish(struct video_frame *frame);
