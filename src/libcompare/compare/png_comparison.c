#include "compare/png_comparison.h"

#include <sched.h>
#include <stdatomic.h>

#include "base/system.h"
#include "compare/metadata_comparison.h"
#include "compare/options.h"
#include "compare/row_comparison.h"
#include "image/png_metadata.h"
#include "image/png_reader.h"

// About one inflate batch of the PNG reader, at common frame sizes.
static constexpr int THREAD_ROW_COUNT = 32;

struct row_stream {
    struct png_reader *reader;
    struct row_buffer rows; // has the file's layout and metadata, and pixels only for a decoder thread
    bool has_thread;
    // Shared with the decoder thread:
    atomic_int decoded_row_count;
    atomic_int copied_row_count;
    atomic_bool is_stopped;
};

static bool init_stream(struct row_stream *stream, const struct byte_buffer *file) {
    struct image *image = &stream->rows.image;
    stream->reader = rf_png_reader_create(file, image);
    if (!stream->reader)
        return false;
    rf_png_read_metadata(file, image);
    return !image->metadata || (!image->metadata->exif_orientation && !image->metadata->layers.count);
}

static void finish_stream(struct row_stream *stream) {
    rf_png_reader_destroy(stream->reader);
    rf_image_finish(&stream->rows.image);
}

// Spins, because decoding a row takes less time than waking a thread.
static bool wait_for_row_count(const struct row_stream *stream, const atomic_int *counter, int min_count) {
    while (*counter < min_count && !stream->is_stopped)
        sched_yield();
    return *counter >= min_count;
}

static void *run_decoder_thread(void *context) {
    struct row_stream *stream = context;
    for (int y = 0; y < stream->rows.image.height; y++) {
        // The reader may write one byte past row y, so the following slot of the ring buffer must be free too.
        if (!wait_for_row_count(stream, &stream->copied_row_count, y + 2 - THREAD_ROW_COUNT))
            break;
        if (!rf_png_reader_decode_row(stream->reader, &stream->rows))
            break;
        stream->decoded_row_count = y + 1;
    }
    stream->is_stopped = true;
    return nullptr;
}

static bool copy_decoded_row(struct row_stream *stream, const struct row_buffer *rows, int y) {
    if (!wait_for_row_count(stream, &stream->decoded_row_count, y + 1))
        return false;
    memcpy(rf_row_buffer_get_row(rows, y), rf_row_buffer_get_row(&stream->rows, y),
           rf_image_get_samples_per_row(&rows->image));
    stream->copied_row_count = y + 1;
    return true;
}

static bool read_rows(void *context, const struct row_buffer *rows, int first_row, int row_count) {
    struct row_stream *stream = context;
    for (int y = first_row; y < first_row + row_count; y++)
        if (!(stream->has_thread ? copy_decoded_row(stream, rows, y) : rf_png_reader_decode_row(stream->reader, rows)))
            return false;
    return true;
}

static struct row_source get_row_source(struct row_stream *stream) {
    const struct image *image = &stream->rows.image;
    return (struct row_source){.width = image->width,
                               .height = image->height,
                               .channel_count = image->channel_count,
                               .read_rows = read_rows,
                               .context = stream};
}

// Nothing is allocated while the thread runs, so no failure can unwind past it.
static bool measure_with_thread(struct row_comparison *rows, struct row_stream *stream) {
    struct image *image = &stream->rows.image;
    image->pixels = rf_memory_realloc(nullptr, THREAD_ROW_COUNT * rf_image_get_samples_per_row(image) + 1, 1);
    stream->rows.row_capacity = THREAD_ROW_COUNT;
    pthread_t thread = {};
    stream->has_thread = rf_system_start_thread(&thread, run_decoder_thread, stream);
    bool ok = rf_row_comparison_measure(rows);
    stream->is_stopped = true;
    if (stream->has_thread)
        pthread_join(thread, nullptr);
    return ok;
}

// `threaded_stream` is decoded by a second thread, unless it is nullptr.
static bool compare_rows(struct comparison *comparison, const struct row_source sources[2],
                         const struct rf_compare_options *options, struct row_stream *threaded_stream) {
    struct row_comparison *rows = rf_row_comparison_create(sources, options);
    bool is_measured = threaded_stream ? measure_with_thread(rows, threaded_stream) : rf_row_comparison_measure(rows);
    bool has_result = is_measured && rf_row_comparison_get_result(rows, comparison);
    rf_row_comparison_destroy(rows);
    return has_result;
}

// Two inflated files are read again, without inflating, in the rare case that is left open for decoded sources.
static bool compare_two_streams(struct comparison *comparison, struct row_stream *expected, struct row_stream *actual,
                                const struct rf_compare_options *options) {
    struct row_source sources[] = {get_row_source(expected), get_row_source(actual)};
    bool is_expected_inflated = rf_png_reader_inflate_all(expected->reader, &expected->rows.image);
    if (rf_png_reader_inflate_all(actual->reader, &actual->rows.image) && is_expected_inflated) {
        sources[0].is_decoded = sources[1].is_decoded = true;
        if (compare_rows(comparison, sources, options, nullptr))
            return true;
        sources[0].is_decoded = sources[1].is_decoded = false;
        rf_png_reader_rewind(expected->reader);
        rf_png_reader_rewind(actual->reader);
    }
    return compare_rows(comparison, sources, options, nullptr);
}

bool rf_comparison_init_from_png(struct comparison *comparison, const struct byte_buffer *expected,
                                 const struct byte_buffer *actual, const struct rf_compare_options *options,
                                 bool use_second_thread) {
    [[gnu::cleanup(finish_stream)]] struct row_stream expected_stream = {};
    [[gnu::cleanup(finish_stream)]] struct row_stream actual_stream = {};
    bool is_same_file = actual == expected;
    *comparison = (struct comparison){};
    if (!init_stream(&expected_stream, expected) || (!is_same_file && !init_stream(&actual_stream, actual)))
        return false;
    struct row_stream *second_stream = is_same_file ? &expected_stream : &actual_stream;
    const struct row_source sources[] = {get_row_source(&expected_stream), get_row_source(second_stream)};
    if (!rf_row_sources_are_comparable(sources, options))
        return false;
    if (is_same_file && !use_second_thread)
        rf_png_reader_inflate_all(expected_stream.reader, &expected_stream.rows.image);
    bool has_result = is_same_file || use_second_thread
                          ? compare_rows(comparison, sources, options, is_same_file ? nullptr : second_stream)
                          : compare_two_streams(comparison, &expected_stream, &actual_stream, options);
    if (has_result)
        rf_metadata_compare(&expected_stream.rows.image, &second_stream->rows.image,
                            rf_compare_options_are_exact(options), &comparison->verdict, &comparison->notes);
    return has_result;
}
