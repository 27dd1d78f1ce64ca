#include "batch/index_page.h"

#include <ctype.h>
#include <string.h>

#include "base/cleanup.h"
#include "base/file.h"

// The page up to its content.
static const unsigned char page_head[] = {
#embed "index_page.html" suffix(, 0)
};

static bool is_foreign_file(const char *path) {
    char prefix[128] = "";
    rf_file_read_prefix(path, prefix, sizeof prefix - 1);
    return rf_path_exists(path) && !strstr(prefix, "<meta name=\"generator\" content=\"render-frames\">");
}

char *rf_index_page_select_path(const char *directory) {
    char *path = rf_path_join(directory, "index.html");
    for (int number = 2; is_foreign_file(path); number++) {
        free(path);
        path = rf_string_format("%s/index-%d.html", directory, number);
    }
    return path;
}

static void append_element(struct byte_buffer *html, const char *start_tag, const char *text, const char *end_tag) {
    rf_string_append_format(html, "%s", start_tag);
    for (; *text; text++)
        rf_string_append_format(html, strchr("<>&", *text) ? "&#%d;" : "%c", *text);
    rf_string_append_format(html, "%s", end_tag);
}

static char *encode_url(const char *path) {
    struct byte_buffer url = {};
    for (const uint8_t *byte = (const uint8_t *)path; *byte; byte++)
        rf_string_append_format(&url, isalnum(*byte) || strchr("/.-_", *byte) ? "%c" : "%%%02X", *byte);
    return (char *)url.items;
}

// Returns the relative path of the file that represents an output: the first frame of a directory, or the output
// itself.
static char *find_preview_path(const struct batch_item *item) {
    static const char *const extensions[] = {"png", nullptr};
    [[gnu::cleanup(rf_string_list_finish)]] struct string_list names = {};
    if (rf_path_is_directory(item->output_path) &&
        rf_directory_list_files(item->output_path, extensions, true, &names, &(struct rf_error){}) && names.count)
        return rf_path_join(item->relative_output, names.items[0]);
    return rf_string_duplicate(item->relative_output);
}

// A format that browsers cannot show gets only a link.
static void append_link(struct byte_buffer *html, const struct batch_item *item) {
    static const char *const image_extensions[] = {"png", "jpg", "jpeg", "gif", "webp", nullptr};
    static const char *const video_extensions[] = {"mp4", "webm", nullptr};
    AUTO_STRING char *preview_path = find_preview_path(item);
    AUTO_STRING char *preview_url = encode_url(preview_path);
    AUTO_STRING char *url = encode_url(item->relative_output);
    if (rf_string_find_choice(rf_path_get_extension(preview_path), video_extensions) >= 0)
        rf_string_append_format(html, "<video src=\"%s\" preload=\"metadata\" controls loop muted playsinline></video>",
                                url);
    rf_string_append_format(html, "<a href=\"%s\">", url);
    if (rf_string_find_choice(rf_path_get_extension(preview_path), image_extensions) >= 0)
        rf_string_append_format(html, "<img src=\"%s\" alt=\"\" loading=\"lazy\">", preview_url);
    append_element(html, "<h2>", item->model->name, "</h2></a>");
}

static void append_item(struct byte_buffer *html, const struct batch_item *item) {
    if (item->status == BATCH_FAILED) {
        append_element(html, "<li class=\"failed\"><h2>Failed: ", item->model->name, "</h2>");
    } else {
        rf_string_append_format(html, "<li>");
        append_link(html, item);
        append_element(html, "<p class=\"path\">", item->model->path, "</p>");
    }
    LIST_FOR_EACH (message, item->messages)
        append_element(html, "<p class=\"message\">", *message, "</p>");
    rf_string_append_format(html, "</li>\n");
}

bool rf_index_page_write(const char *path, const struct batch_item_list *items, const char *summary,
                         struct rf_error *error) {
    AUTO_BUFFER struct byte_buffer html = {};
    rf_string_append_format(&html, "%s", page_head);
    append_element(&html, "<p>", summary, "</p>\n<ul>\n");
    LIST_FOR_EACH (item, *items)
        if (item->status == BATCH_FAILED)
            append_item(&html, item);
    LIST_FOR_EACH (item, *items)
        if (item->status == BATCH_RENDERED || item->status == BATCH_UNCHANGED)
            append_item(&html, item);
    rf_string_append_format(&html, "</ul>\n");
    return rf_file_write(path, html.items, html.count, error);
}
