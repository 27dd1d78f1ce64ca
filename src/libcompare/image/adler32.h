// The checksum of a zlib stream (RFC 1950), at about twice the speed of ISA-L's.
#pragma once

#include <stddef.h>
#include <stdint.h>

constexpr uint32_t ADLER32_INITIAL_VALUE = 1;

// Returns the checksum of the bytes that gave `checksum`, followed by these.
uint32_t rf_adler32_update(uint32_t checksum, const uint8_t *bytes, size_t size);
