#include "suite/test_case.h"

#include <string.h>

bool rf_golden_frame_contains_file(const struct golden_frame *frame, const char *file_name) {
    size_t length = strlen(frame->file_name);
    if (frame->float_file_name && strcmp(file_name, frame->float_file_name) == 0)
        return true;
    return strncmp(file_name, frame->file_name, length) == 0 && file_name[length] == (frame->is_directory ? '/' : 0);
}

void rf_test_case_list_finish(struct test_case_list *cases) {
    LIST_FOR_EACH (test_case, *cases) {
        LIST_FOR_EACH (frame, test_case->frames) {
            free(frame->name);
            free(frame->file_name);
            free(frame->float_file_name);
        }
        LIST_FREE(test_case->frames);
        free(test_case->name);
        free(test_case->must_fail_reason);
        free(test_case->expected_message);
        free(test_case->skip_reason);
        rf_string_list_finish(&test_case->tags);
        rf_string_list_finish(&test_case->build_command);
    }
    LIST_FREE(*cases);
}

void rf_case_setup_finish(struct case_setup *setup) {
    LIST_FOR_EACH (source, setup->sources)
        rf_image_source_finish(source);
    LIST_FREE(setup->sources);
    LIST_FOR_EACH (item, setup->image_rules) {
        free(item->pattern);
        rf_string_list_finish(&item->argv);
    }
    LIST_FREE(setup->image_rules);
    rf_string_list_finish(&setup->rule_argv);
    rf_string_list_finish(&setup->shot_argv);
}

void rf_mutation_list_serialize(const struct mutation_list *mutations, struct byte_buffer *message) {
    LIST_FOR_EACH (mutation, *mutations) {
        rf_message_write_string(message, mutation->name);
        rf_message_write_string(message, mutation->subject);
        rf_message_write_string(message, mutation->target);
        rf_message_write_string(message, mutation->justification);
        rf_byte_buffer_append(message, &mutation->kind, sizeof mutation->kind);
        rf_byte_buffer_append(message, &mutation->case_indices.count, sizeof(size_t));
        rf_byte_buffer_append(message, mutation->case_indices.items, mutation->case_indices.count * sizeof(size_t));
    }
}

void rf_mutation_list_deserialize(struct mutation_list *mutations, const struct byte_buffer *message) {
    for (struct message_reader reader = {.message = message}; rf_message_has_data(&reader);) {
        struct mutation mutation = {};
        size_t case_count = 0;
        mutation.name = rf_message_read_string(&reader);
        mutation.subject = rf_message_read_string(&reader);
        mutation.target = rf_message_read_string(&reader);
        mutation.justification = rf_message_read_string(&reader);
        rf_message_read_bytes(&reader, &mutation.kind, sizeof mutation.kind);
        rf_message_read_bytes(&reader, &case_count, sizeof case_count);
        LIST_RESIZE(mutation.case_indices, case_count);
        rf_message_read_bytes(&reader, mutation.case_indices.items, case_count * sizeof(size_t));
        LIST_PUSH(*mutations, mutation);
    }
}

void rf_mutation_list_finish(struct mutation_list *mutations) {
    LIST_FOR_EACH (mutation, *mutations) {
        free(mutation->name);
        free(mutation->subject);
        free(mutation->target);
        free(mutation->justification);
        LIST_FREE(mutation->case_indices);
    }
    LIST_FREE(*mutations);
}
