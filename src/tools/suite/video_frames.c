#include "suite/video_frames.h"

#include "base/cleanup.h"
#include "base/file.h"
#include "compare/operand.h"
#include "image/encoder.h"
#include "video/video_reader.h"

struct frame_cursor {
    struct video_reader *reader;
    struct image image; // the current frame
    bool is_at_end;
};

static void finish_cursor(struct frame_cursor *cursor) {
    rf_video_reader_destroy(cursor->reader);
    rf_image_finish(&cursor->image);
}

static bool read_next_frame(struct frame_cursor *cursor, struct rf_error *error) {
    const struct video_frame *frame = nullptr;
    if (!cursor->reader || !rf_video_reader_read_frame(cursor->reader, &frame, error))
        return false;
    cursor->is_at_end = !frame;
    if (frame)
        rf_video_frame_convert(frame, &cursor->image);
    return true;
}

bool rf_video_frames_extract(const char *path, const char *directory, struct string_list *frame_paths,
                             struct rf_error *error) {
    [[gnu::cleanup(finish_cursor)]] struct frame_cursor cursor = {.reader = rf_video_reader_create(path, 1, error)};
    while (read_next_frame(&cursor, error)) {
        if (cursor.is_at_end)
            return true;
        AUTO_STRING char *frame_path = rf_string_format("%s/%zu.png", directory, frame_paths->count);
        AUTO_BUFFER struct byte_buffer file = {};
        rf_png_encode(&cursor.image, &file);
        if (!rf_file_write(frame_path, file.items, file.count, error))
            return false;
        rf_string_list_append(frame_paths, frame_path);
    }
    return false;
}

bool rf_video_frames_validate(const char *path, struct rf_error *error) {
    [[gnu::cleanup(finish_cursor)]] struct frame_cursor cursor = {.reader = rf_video_reader_create(path, 1, error)};
    while (!cursor.is_at_end)
        if (!read_next_frame(&cursor, error))
            return false;
    return true;
}

bool rf_video_frames_are_blank(const char *path, const struct rf_compare_options *rules) {
    struct rf_error error;
    [[gnu::cleanup(finish_cursor)]] struct frame_cursor cursor = {.reader = rf_video_reader_create(path, 1, &error)};
    while (read_next_frame(&cursor, &error) && !cursor.is_at_end)
        if (!rf_operand_is_blank(&cursor.image, rules))
            return false;
    return true;
}
