#include "base/hash.h"

#include <stdio.h>
#define XXH_INLINE_ALL // saves loading a library at each start
#include <xxhash.h>

struct digest rf_hash_compute_digest(const void *data, size_t size) {
    XXH128_hash_t hash = XXH3_128bits(data, size);
    struct digest digest;
    snprintf(digest.hex, sizeof digest.hex, "%016llx%016llx", (unsigned long long)hash.high64,
             (unsigned long long)hash.low64);
    return digest;
}

uint64_t rf_hash_compute_u64(const void *data, size_t size, uint64_t seed) {
    return XXH3_64bits_withSeed(data, size, seed);
}
