// Reads the default framebuffer of the current OpenGL or OpenGL ES context.
#pragma once

#include "capture/present.h"

typedef void *get_proc_address_fn(const char *name);

// Fills the header and the pixels of `present`, which stay valid until the next call. The size is in pixels.
// Restores all the state that it changes, and neither raises nor clears a GL error.
void rf_gl_read_frame(struct present *present, get_proc_address_fn *get_proc_address, uint32_t width, uint32_t height);
