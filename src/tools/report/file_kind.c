#include "report/file_kind.h"

#include "base/file.h"
#include "image/image_file.h"
#include "video/video_reader.h"

// macOS stores the attributes of NAME as ._NAME in archives and on network shares.
static bool is_apple_double(const char *path) {
    static constexpr uint8_t SIGNATURE[] = {0x00, 0x05, 0x16, 0x07};
    uint8_t prefix[sizeof SIGNATURE] = {};
    if (strncmp(rf_path_get_basename(path), "._", 2) != 0)
        return false;
    rf_file_read_prefix(path, prefix, sizeof prefix);
    return memcmp(prefix, SIGNATURE, sizeof prefix) == 0;
}

const char *rf_file_kind_find_skip_reason(const char *path) {
    if (!rf_image_file_has_image_extension(path) && !rf_video_has_extension(path))
        return "it has no image or video extension";
    return is_apple_double(path) ? "it is macOS metadata (AppleDouble)" : nullptr;
}
