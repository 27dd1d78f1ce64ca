#include "video/decoder_log.h"

#include <stdio.h>

// Returns the text after `prefix`, or nullptr if `text` does not start with it.
static const char *skip_prefix(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : nullptr;
}

// Skips the "[name @ address] " items that precede a line's level.
static const char *skip_contexts(const char *line) {
    while (*line == '[') {
        const char *end = strstr(line, "] ");
        if (!end || !memchr(line, '@', (size_t)(end - line)))
            break;
        line = end + strlen("] ");
    }
    return line;
}

// Returns the text after `key` and any spaces, or "".
static const char *find_value(const char *message, const char *key) {
    const char *start = strstr(message, key);
    return start ? start + strlen(key) + strspn(start + strlen(key), " ") : "";
}

static void copy_value(char destination[COLOR_TAG_CAPACITY], const char *message, const char *key) {
    const char *value = find_value(message, key);
    snprintf(destination, COLOR_TAG_CAPACITY, "%.*s", (int)strcspn(value, " "), value);
}

// Parses "N/D". Returns 0 if the ratio is missing or undefined.
static double parse_ratio(const char *text) {
    char *end = nullptr;
    double numerator = strtod(text, &end), denominator = *end == '/' ? strtod(end + 1, nullptr) : 0;
    return denominator > 0 ? numerator / denominator : 0;
}

// `message` is like "n: 1 pts: 256 pts_time:0.0166667 fmt:yuv420p sar:1/1 s:1280x720 i:P".
static void parse_frame_layout(struct decoder_log *log, const char *message) {
    char format_name[COLOR_TAG_CAPACITY], size_text[COLOR_TAG_CAPACITY];
    int size[2] = {};
    copy_value(format_name, message, " fmt:");
    copy_value(size_text, message, " s:");
    bool has_size = rf_string_parse_integers(size_text, 'x', 2, size);
    double aspect_ratio = parse_ratio(find_value(message, " sar:"));
    log->frame =
        (struct video_frame){.width = size[0],
                             .height = size[1],
                             .format = has_size ? rf_pixel_format_find(format_name) : nullptr,
                             .pixel_aspect_ratio = aspect_ratio > 0 ? aspect_ratio : 1,
                             .time_seconds = strtod(find_value(message, " pts:"), nullptr) * log->time_base_seconds};
}

static bool parse_filter_message(struct decoder_log *log, const char *message) {
    if (skip_prefix(message, "config in ")) {
        log->time_base_seconds = parse_ratio(find_value(message, "time_base:"));
        log->frame_rate = parse_ratio(find_value(message, "frame_rate:"));
    }
    if (skip_prefix(message, "n:"))
        parse_frame_layout(log, message);
    if (!skip_prefix(message, "color_range:"))
        return false;
    copy_value(log->frame.tags.range, message, "color_range:");
    copy_value(log->frame.tags.matrix, message, "color_space:");
    copy_value(log->frame.tags.primaries, message, "color_primaries:");
    copy_value(log->frame.tags.transfer, message, "color_trc:");
    return true;
}

// `description` is like "0[0x1](und): Video: h264 (High), yuv420p".
static void parse_stream(struct decoder_log *log, const char *description) {
    const char *type = find_value(description, ": ");
    bool is_first_video = skip_prefix(type, "Video") && !rf_string_list_contains(&log->streams, "Video");
    log->vpx_decoder = nullptr;
    if (is_first_video && skip_prefix(type, "Video: vp8"))
        log->vpx_decoder = "libvpx";
    if (is_first_video && skip_prefix(type, "Video: vp9"))
        log->vpx_decoder = "libvpx-vp9";
    LIST_PUSH(log->streams, rf_string_format("%.*s", (int)strcspn(type, ":"), type));
}

static void parse_input_message(struct decoder_log *log, const char *message) {
    const char *stream = skip_prefix(message + strspn(message, " "), "Stream #0:");
    if (skip_prefix(message, "Stream mapping:"))
        log->is_past_input = true;
    else if (stream)
        parse_stream(log, stream);
    else if (log->vpx_decoder && strcasestr(message, " alpha_mode ") && *find_value(message, ":") == '1')
        log->alpha_decoder = log->vpx_decoder;
}

// Omits a leading "file:/proc/self/fd/N: ", which means nothing to the user.
static void record_error(struct decoder_log *log, const char *message) {
    if (!*log->error_message)
        snprintf(log->error_message, sizeof log->error_message, "%s",
                 skip_prefix(message, "file:") ? find_value(message, " ") : message);
}

bool rf_decoder_log_parse_line(struct decoder_log *log, const char *line) {
    const char *level = skip_contexts(line), *message = skip_prefix(level, "[info] ");
    if (skip_prefix(level, "[error] ") || skip_prefix(level, "[fatal] "))
        record_error(log, find_value(level, "]"));
    if (!message)
        return false;
    if (skip_prefix(line, "[Parsed_showinfo"))
        return parse_filter_message(log, message);
    if (!log->is_past_input)
        parse_input_message(log, message);
    return false;
}

void rf_decoder_log_finish(struct decoder_log *log) {
    rf_string_list_finish(&log->streams);
    *log = (struct decoder_log){};
}
