// Checksums and atomic copies of files of any size, in constant memory.
#pragma once

#include "base/string_utils.h"

// Both give the same checksum for the same bytes.
uint64_t rf_buffer_compute_checksum(const struct byte_buffer *content);
[[nodiscard]] bool rf_file_compute_checksum(const char *path, uint64_t *checksum, struct rf_error *error);
// Unless `required_checksum` is nullptr, fails with RF_ERROR_STALE_INPUT if the source has another one, and then leaves
// the destination unchanged.
[[nodiscard]] bool rf_file_copy(const char *source_path, const char *destination_path,
                                const uint64_t *required_checksum, struct rf_error *error);
