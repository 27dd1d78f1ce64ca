#include "suite/source_capture.h"

#include "base/cleanup.h"
#include "base/file.h"
#include "image/encoder.h"

static bool write_frame(void *context, size_t frame_index, const struct image *image, const char *driver,
                        struct rf_error *error) {
    struct source_output *output = context;
    if (!output->driver && driver)
        output->driver = rf_string_duplicate(driver);
    AUTO_STRING char *path = rf_string_format("%s/%05zu.png", output->directory, frame_index);
    AUTO_BUFFER struct byte_buffer file = {};
    rf_png_encode(image, &file);
    return rf_file_write(path, file.items, file.count, error);
}

static bool parse_input(const struct string_list *texts, struct input_event_list *events, struct rf_error *error) {
    LIST_FOR_EACH (text, *texts)
        if (!rf_input_event_parse_flag(*text, events, error))
            return FAIL_WITH_CONTEXT(error, "capture.input %s", *text);
    return true;
}

bool rf_source_capture_run(const struct source_capture *capture, const struct process_request *process,
                           struct source_output *output, struct capture_result *result, struct rf_error *error) {
    struct capture_request request = {.process = *process,
                                      .frames_per_second = capture->frames_per_second,
                                      .seed = capture->seed,
                                      .frame_indices = capture->frame_indices.items,
                                      .frame_count = capture->frame_indices.count,
                                      .on_frame = write_frame,
                                      .context = output};
    bool succeeded = parse_input(&capture->input, &request.input, error);
    if (succeeded)
        succeeded = rf_capture_run(&request, result, error);
    LIST_FREE(request.input);
    return succeeded;
}
