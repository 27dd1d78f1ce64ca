// Non-cryptographic content hashes, and a deterministic random number generator.
#pragma once

#include <stddef.h>
#include <stdint.h>

struct digest {
    char hex[33]; // XXH3-128, zero-terminated
};

struct digest rf_hash_compute_digest(const void *data, size_t size);
uint64_t rf_hash_compute_u64(const void *data, size_t size, uint64_t seed);

// Advances the SplitMix64 generator `state`, and returns its next value.
static inline uint64_t rf_random_generate_u64(uint64_t *state) {
    uint64_t z = *state += 0x9E3779B97F4A7C15U;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9U;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBU;
    return z ^ (z >> 31);
}

// Returns a uniform value in [0, 1).
static inline double rf_random_generate_double(uint64_t *state) {
    return (double)(rf_random_generate_u64(state) >> 11) * 0x1p-53;
}
