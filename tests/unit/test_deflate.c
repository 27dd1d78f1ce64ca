// base/deflate: round trips, and output that depends only on the input.
#include "base/deflate.h"
#include "base/hash.h"
#include "support.h"

// Returns owned bytes from a small alphabet, so that the first bytes recur as matches.
static uint8_t *create_input(size_t size, uint64_t seed) {
    uint8_t *data = rf_memory_realloc(nullptr, size, 1);
    for (size_t i = 0; i < size; i++)
        data[i] = (uint8_t)(rf_random_generate_u64(&seed) % 3);
    return data;
}

static void expect_round_trip(const struct byte_buffer *stream, const uint8_t *data, size_t size) {
    uint8_t *decoded = rf_memory_realloc(nullptr, size + 1, 1);
    assert_true(rf_deflate_decompress_exact(stream->items, stream->count, decoded, size));
    assert_memory_equal(decoded, data, size);
    free(decoded);
}

// ISA-L hashes the address of its state into one of 8,192 buckets, and only a few buckets change a given output.
TEST(output_does_not_depend_on_the_compressor_address) {
    struct deflate_compressor *compressors[48];
    for (size_t i = 0; i < ARRAY_SIZE(compressors); i++)
        compressors[i] = rf_deflate_compressor_create();
    for (uint64_t seed = 0; seed < 600; seed++) {
        size_t size = 1 + seed;
        uint8_t *data = create_input(size, seed);
        struct byte_buffer expected = {}, actual = {};
        rf_deflate_compress(&expected, data, size);
        expect_round_trip(&expected, data, size);
        for (size_t i = 0; i < ARRAY_SIZE(compressors); i++) {
            actual.count = 0;
            rf_deflate_compress_chunk(compressors[i], &actual, data, size, true);
            assert_int_equal(actual.count, expected.count);
            assert_memory_equal(actual.items, expected.items, expected.count);
        }
        LIST_FREE(expected);
        LIST_FREE(actual);
        free(data);
    }
    for (size_t i = 0; i < ARRAY_SIZE(compressors); i++)
        rf_deflate_compressor_destroy(compressors[i]);
}

TEST(interleaved_streams_round_trip_in_chunks_of_any_size) {
    static const size_t chunk_sizes[] = {0, 5, 11, 1, 70'000, 0, 2'000'000, 3};
    constexpr size_t TOTAL_SIZE = 2'070'020;
    uint8_t *inputs[] = {create_input(TOTAL_SIZE, 1), create_input(TOTAL_SIZE, 2)};
    struct deflate_compressor *compressors[] = {rf_deflate_compressor_create(), rf_deflate_compressor_create()};
    struct byte_buffer streams[2] = {};
    for (size_t i = 0, offset = 0; i < ARRAY_SIZE(chunk_sizes); offset += chunk_sizes[i++])
        for (int k = 0; k < 2; k++)
            rf_deflate_compress_chunk(compressors[k], &streams[k], inputs[k] + offset, chunk_sizes[i],
                                      i + 1 == ARRAY_SIZE(chunk_sizes));
    for (int k = 0; k < 2; k++) {
        expect_round_trip(&streams[k], inputs[k], TOTAL_SIZE);
        rf_deflate_compressor_destroy(compressors[k]);
        LIST_FREE(streams[k]);
        free(inputs[k]);
    }
}

TEST(decompression_rejects_wrong_sizes_and_checksums) {
    uint8_t *data = create_input(100, 1), decoded[102];
    struct byte_buffer stream = {};
    rf_deflate_compress(&stream, data, 100);
    assert_false(rf_deflate_decompress_exact(stream.items, stream.count, decoded, 99));
    assert_false(rf_deflate_decompress_exact(stream.items, stream.count, decoded, 101));
    assert_false(rf_deflate_decompress_exact(stream.items, stream.count - 1, decoded, 100));
    stream.items[stream.count - 1] ^= 1;
    assert_false(rf_deflate_decompress_exact(stream.items, stream.count, decoded, 100));
    LIST_FREE(stream);
    free(data);
}

TEST_MAIN(TEST_ENTRY(output_does_not_depend_on_the_compressor_address),
          TEST_ENTRY(interleaved_streams_round_trip_in_chunks_of_any_size),
          TEST_ENTRY(decompression_rejects_wrong_sizes_and_checksums))
