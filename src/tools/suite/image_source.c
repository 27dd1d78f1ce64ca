#include "suite/image_source.h"

#include "base/cleanup.h"
#include "report/message.h"

static void append_list(struct byte_buffer *key, const struct string_list *list) {
    rf_byte_buffer_append(key, &list->count, sizeof list->count);
    LIST_FOR_EACH (item, *list)
        rf_message_write_string(key, *item);
}

struct digest rf_image_source_compute_digest(const struct image_source *source) {
    AUTO_BUFFER struct byte_buffer key = {};
    append_list(&key, &source->paths);
    append_list(&key, &source->command);
    append_list(&key, &source->environment);
    append_list(&key, &source->capture.input);
    rf_string_append_format(&key, "%a %d %a %d;", source->timeout_seconds, source->uses_display,
                            source->capture.frames_per_second, source->capture.seed);
    rf_byte_buffer_append(&key, source->capture.frame_indices.items,
                          source->capture.frame_indices.count * sizeof(size_t));
    return rf_hash_compute_digest(key.items, key.count);
}

void rf_image_source_finish(struct image_source *source) {
    rf_string_list_finish(&source->paths);
    rf_string_list_finish(&source->command);
    rf_string_list_finish(&source->environment);
    rf_string_list_finish(&source->capture.input);
    LIST_FREE(source->capture.frame_indices);
    *source = (struct image_source){};
}
