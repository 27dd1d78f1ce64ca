// Encodes frames and writes them, in order, to the output that --out names. It does not depend on their source.
// An output index counts the frames of this shard, or the cells of the contact sheet, from 0.
#pragma once

#include "image/image.h"
#include "sequence/frame_directory.h"
#include "sequence/output.h"
#include "sequence/video_encoder.h"
#include "sequence/webp_encoder.h"

struct frame_writer_desc {
    const struct job_options *options; // borrowed
    enum output_kind output_kind;
    struct frame_size size;
    struct frame_rate frame_rate;
    size_t frame_count; // of all shards
    bool has_alpha;
    bool is_linear, is_color; // the files are EXR; and they hold color, not the data of another pass
    bool is_looping;          // the frame after the last equals the first
};

struct frame_writer {
    struct frame_writer_desc desc;
    size_t first_frame_index; // of this shard
    size_t output_count;
    struct frame_directory directory;
    struct video_encoder video;
    struct webp_animation animation;
    struct image sheet; // a contact sheet or an atlas
};

// Checks that the output can hold the frames, and modifies no file. `job` describes them in a directory's manifest, and
// is borrowed. Call rf_frame_writer_finish after a failure too.
[[nodiscard]] bool rf_frame_writer_init(struct frame_writer *writer, struct frame_writer_desc desc, json_t *job,
                                        struct rf_error *error);
// Accepts a zeroed writer.
void rf_frame_writer_finish(struct frame_writer *writer);
// Replaces desc.size, and checks it. Must precede the first write.
[[nodiscard]] bool rf_frame_writer_set_size(struct frame_writer *writer, struct frame_size size,
                                            struct rf_error *error);
size_t rf_frame_writer_get_frame_index(const struct frame_writer *writer, size_t output_index);
// Appends the data that rf_frame_writer_write_frame takes. May convert the image's sample type, and may run in a
// worker.
[[nodiscard]] bool rf_frame_writer_encode_frame(const struct frame_writer *writer, struct image *image,
                                                struct byte_buffer *data, struct rf_error *error);
// `time` is the caption on a contact sheet, in seconds. `driver` is recorded in a directory's manifest.
[[nodiscard]] bool rf_frame_writer_write_frame(struct frame_writer *writer, size_t output_index, double time,
                                               const char *driver, const uint8_t *data, size_t size,
                                               struct rf_error *error);
// Completes a video, an animation or an atlas, after its last frame.
[[nodiscard]] bool rf_frame_writer_commit(struct frame_writer *writer, struct rf_error *error);
