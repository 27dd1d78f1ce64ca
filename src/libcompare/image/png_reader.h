// Fast path: decodes the kind of PNG file that renderers write, through ISA-L. For any other kind, and for a corrupt
// file, the caller falls back to libpng.
#pragma once

#include "image/image.h"

// Accepts only valid, still, non-interlaced 8-bit RGB and RGBA files. Otherwise returns false and zeroes `image`.
[[nodiscard]] bool rf_png_decode_fast(const struct byte_buffer *file, struct image *image);

// Decodes such a file row by row, and borrows the file's bytes.
struct png_reader;

// Returns nullptr for another kind of file. Fills `image`, except for its pixels.
[[nodiscard]] struct png_reader *rf_png_reader_create(const struct byte_buffer *file, struct image *image);
// May inflate the whole file before the first row is decoded. That is faster if the allocator can reuse the memory of
// an earlier file, and otherwise slower. `image` is the result of rf_png_reader_create. Returns true if it did.
bool rf_png_reader_inflate_all(struct png_reader *reader, const struct image *image);
// Returns to the first row of a file that is inflated as a whole.
void rf_png_reader_rewind(struct png_reader *reader);
// Decodes the next row into `rows`, which must hold the previous row. May write one byte past the row. Returns false if
// the data is corrupt.
[[nodiscard]] bool rf_png_reader_decode_row(struct png_reader *reader, const struct row_buffer *rows);
void rf_png_reader_destroy(struct png_reader *reader);
