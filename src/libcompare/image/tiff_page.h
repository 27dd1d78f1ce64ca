// Decodes the samples of the current page of an open TIFF file.
#pragma once

#include <tiffio.h>

#include "image/image.h"
#include "image/lazy_library.h"

#define TIFF_FUNCTIONS(X)                                                                                              \
    X(TIFFOpenOptionsAlloc)                                                                                            \
    X(TIFFOpenOptionsFree)                                                                                             \
    X(TIFFOpenOptionsSetErrorHandlerExtR)                                                                              \
    X(TIFFOpenOptionsSetWarningHandlerExtR)                                                                            \
    X(TIFFClientOpenExt)                                                                                               \
    X(TIFFClose)                                                                                                       \
    X(TIFFGetField)                                                                                                    \
    X(TIFFGetFieldDefaulted)                                                                                           \
    X(TIFFLastDirectory)                                                                                               \
    X(TIFFReadDirectory)                                                                                               \
    X(TIFFIsTiled)                                                                                                     \
    X(TIFFReadEncodedStrip)                                                                                            \
    X(TIFFReadEncodedTile)                                                                                             \
    X(TIFFRGBAImageOK)                                                                                                 \
    X(TIFFReadRGBAImageOriented)

struct tiff_reader {
    struct {
        TIFF_FUNCTIONS(LAZY_FUNCTION_MEMBER)
    } library;
    TIFF *tiff;
    struct rf_error *error;
    char message[1024];   // libtiff's last error; TIFFRGBAImageOK assumes this size
    bool has_lost_pixels; // a codec warned that it invented pixels
};

// Returns the value of a 16-bit tag, or its default, or 0.
uint16_t rf_tiff_get_u16(const struct tiff_reader *reader, uint32_t tag);
// Leaves the rows in their stored order. `page` must start zeroed, and the caller finishes it even on failure.
[[nodiscard]] bool rf_tiff_page_decode(struct tiff_reader *reader, struct image *page);
