// Fast path: converts rows of 8-bit 4:2:0 YCbCr to RGB in 16-bit fixed point. It is within one level of the exact
// result.
#pragma once

#include <stddef.h>
#include <stdint.h>

// R = Y' + red_cr * Cr, G = Y' - green_cb * Cb - green_cr * Cr, B = Y' + blue_cb * Cb, where Y' = luma * (Y - black),
// and Cb and Cr are relative to `neutral`. All are in units of the frame's samples.
struct yuv_transform {
    float black, neutral, luma, red_cr, green_cb, green_cr, blue_cb;
};

// The same in fixed point. The offsets include the black level, the neutral chroma and the rounding.
struct yuv420_coefficients {
    uint16_t luma, red_cr, green_cb, green_cr, blue_cb;
    int16_t red_offset, green_offset, blue_offset;
};

// The two rows that share a row of chroma samples. An image's last row may be given twice.
struct yuv420_row_pair {
    uint8_t *rgb[2];
    const uint8_t *luma[2], *cb, *cr;
    size_t width;
};

struct yuv420_coefficients rf_yuv420_compute_coefficients(const struct yuv_transform *transform);
// The result does not depend on the CPU.
void rf_yuv420_convert_rows(const struct yuv420_row_pair *rows, struct yuv420_coefficients coefficients);
