// Reads unaligned unsigned integers of 1 to 4 bytes.
#pragma once

#include <stddef.h>
#include <stdint.h>

static inline uint32_t rf_bytes_read_little_endian(const uint8_t *bytes, size_t size) {
    uint32_t value = 0;
    for (size_t i = 0; i < size; i++)
        value |= (uint32_t)bytes[i] << 8 * i;
    return value;
}

static inline uint32_t rf_bytes_read_big_endian(const uint8_t *bytes, size_t size) {
    uint32_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[i];
    return value;
}
