#include "suite/source_output.h"

#include <string.h>

#include "base/cleanup.h"
#include "base/file.h"
#include "options/glob.h"
#include "report/file_kind.h"
#include "suite/name_set.h"

struct file_search {
    struct source_output *output;
    struct name_set found_names;
    size_t base_length; // of the common directory in each path
    size_t image_count; // of the current path
};

static bool add_file(struct file_search *search, const char *name, struct rf_error *error) {
    struct source_output *output = search->output;
    AUTO_STRING char *path = rf_path_join(output->directory, name);
    bool is_image = !rf_file_kind_find_skip_reason(path);
    if (is_image && rf_path_is_special_file(path)) // reading a FIFO could block forever
        return FAIL(error, RF_ERROR_FILE_READ, "%s is not a regular file", path);
    search->image_count += is_image;
    if (rf_name_set_add(&search->found_names, name))
        rf_string_list_append(is_image ? &output->image_names : &output->skipped_names, name);
    return true;
}

// Adds the files of `subdirectory`, which is relative to the output's directory, whose paths in it match `pattern`.
static bool add_matching_files(struct file_search *search, const char *subdirectory, const char *pattern,
                               struct rf_error *error) {
    AUTO_STRING char *directory = rf_path_join(search->output->directory, subdirectory);
    if (!rf_path_is_directory(directory))
        return true;
    [[gnu::cleanup(rf_string_list_finish)]] struct string_list names = {};
    if (!rf_glob_list_files(directory, pattern, &names, error))
        return false;
    LIST_FOR_EACH (name, names) {
        AUTO_STRING char *output_name = rf_path_join(subdirectory, *name);
        if (!add_file(search, output_name, error))
            return false;
    }
    return true;
}

static void finish_search(struct file_search *search) {
    rf_name_set_finish(&search->found_names);
    rf_string_list_sort(&search->output->image_names);
    rf_string_list_sort(&search->output->skipped_names);
}

bool rf_source_output_list_directory(struct source_output *output, struct rf_error *error) {
    [[gnu::cleanup(finish_search)]] struct file_search search = {.output = output};
    return add_matching_files(&search, "", "**", error);
}

static bool add_path(struct file_search *search, const char *path, struct rf_error *error) {
    const char *name = path + search->base_length;
    if (rf_path_is_directory(path))
        return add_matching_files(search, name, "**", error);
    if (rf_path_exists(path))
        return add_file(search, name, error);
    size_t directory_length = rf_glob_get_directory_length(name);
    AUTO_STRING char *subdirectory = rf_string_format("%.*s", (int)directory_length, name);
    return add_matching_files(search, subdirectory, name + directory_length, error);
}

static size_t get_common_directory_length(const struct string_list *paths) {
    const char *first = paths->items[0];
    if (paths->count == 1 && rf_path_is_directory(first))
        return strlen(first);
    size_t length = SIZE_MAX;
    LIST_FOR_EACH (path, *paths) {
        length = MIN(length, rf_glob_get_directory_length(*path));
        while (length && (first[length - 1] != '/' || strncmp(*path, first, length) != 0))
            length--;
    }
    return length;
}

static char *format_missing_images(const char *path) {
    if (rf_path_is_directory(path))
        return rf_string_format("%s contains no image files", path);
    if (rf_path_exists(path))
        return rf_string_format("%s is not an image or video file", path);
    if (rf_glob_has_wildcard(path))
        return rf_string_format("%s matches no image file", path);
    return rf_string_format("the file or directory %s does not exist", path);
}

bool rf_source_output_find_files(struct source_output *output, const struct string_list *paths,
                                 struct rf_error *error) {
    [[gnu::cleanup(finish_search)]] struct file_search search = {.output = output,
                                                                 .base_length = get_common_directory_length(paths)};
    output->directory = search.base_length ? rf_string_format("%.*s", (int)search.base_length, paths->items[0])
                                           : rf_string_duplicate(".");
    LIST_FOR_EACH (path, *paths) {
        if (!search.base_length && paths->count > 1 && **path == '/')
            return FAIL(error, RF_ERROR_INVALID_ARGUMENT,
                        "images: %s is absolute and another path is relative; use one kind in a list", *path);
        search.image_count = 0;
        if (!add_path(&search, *path, error))
            return false;
        if (!search.image_count && !output->failure_reason)
            output->failure_reason = format_missing_images(*path);
    }
    return true;
}

void rf_source_output_finish(struct source_output *output) {
    rf_string_list_finish(&output->image_names);
    rf_string_list_finish(&output->skipped_names);
    rf_string_list_finish(&output->frame_names);
    rf_string_list_finish(&output->frame_paths);
    free(output->driver);
    free(output->directory);
    free(output->failure_reason);
    free(output->command_output);
    *output = (struct source_output){};
}
