// The interface of a module that decodes what OpenEXRCore 3.1 cannot, through OpenEXR's C++ library. That library is
// slow to load, so only the module links it. Valid as C and C++.
#pragma once

#include <stddef.h>

#include <render-frames/error.h>

#ifdef __cplusplus
extern "C" {
#endif

struct exr_module_request {
    const void *file;
    size_t file_size;
    int part_index, level_x, level_y;
    // For each channel of the part, in the file's order: the destination of its first sample. UINT samples are stored
    // unchanged, and the others as floats.
    void *const *destinations;
    size_t pixel_stride, row_stride; // in bytes
};

// Decodes one level of one flat part. The caller has validated the part's header.
RF_NODISCARD RF_API bool rf_exr_module_read_level(const struct exr_module_request *request, struct rf_error *error);

#ifdef __cplusplus
}
#endif
