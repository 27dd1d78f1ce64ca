#include "report/file_copy.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/hash.h"

// The hash of each chunk is the seed for the next.
static constexpr size_t CHUNK_BYTES = 1 << 16;

uint64_t rf_buffer_compute_checksum(const struct byte_buffer *content) {
    uint64_t checksum = 0;
    for (size_t offset = 0; offset < content->count; offset += CHUNK_BYTES)
        checksum = rf_hash_compute_u64(content->items + offset, MIN(CHUNK_BYTES, content->count - offset), checksum);
    return checksum;
}

// `destination` may be nullptr.
static bool stream_file(const char *path, struct atomic_file *destination, uint64_t *checksum, struct rf_error *error) {
    FILE *source = fopen(path, "rbe");
    if (!source)
        return FAIL(error, errno == ENOENT ? RF_ERROR_FILE_NOT_FOUND : RF_ERROR_FILE_READ, "cannot read %s: %s", path,
                    strerror(errno));
    uint8_t chunk[CHUNK_BYTES];
    bool ok = true;
    *checksum = 0;
    while (ok && !feof(source)) {
        size_t size = fread(chunk, 1, sizeof chunk, source);
        if (ferror(source))
            ok = FAIL(error, RF_ERROR_FILE_READ, "cannot read %s: %s", path, strerror(errno));
        else if (destination)
            ok = rf_atomic_file_write(destination, chunk, size, error);
        if (size)
            *checksum = rf_hash_compute_u64(chunk, size, *checksum);
    }
    fclose(source);
    return ok;
}

bool rf_file_compute_checksum(const char *path, uint64_t *checksum, struct rf_error *error) {
    return stream_file(path, nullptr, checksum, error);
}

bool rf_file_copy(const char *source_path, const char *destination_path, const uint64_t *required_checksum,
                  struct rf_error *error) {
    [[gnu::cleanup(rf_atomic_file_finish)]] struct atomic_file destination = {};
    uint64_t checksum = 0;
    if (!rf_atomic_file_init(&destination, destination_path, error))
        return false;
    if (!stream_file(source_path, &destination, &checksum, error))
        return false;
    if (required_checksum && checksum != *required_checksum)
        return FAIL(error, RF_ERROR_STALE_INPUT, "%s has changed since it was compared; compare it again", source_path);
    return rf_atomic_file_commit(&destination, true, error);
}
