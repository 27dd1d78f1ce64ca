// Binds the vertex and instance attributes of a command list's states. With device_profile.geometry_buffers, geometry
// that has a key is kept in GL buffers, and uploaded again when its version changes. Other geometry is read from CPU
// memory at each draw. The cache owns the buffers.
#pragma once

#include <GLES3/gl31.h>

#include "command/command_list.h"

struct cached_geometry {
    uint64_t key, version;
    GLuint vertex_buffers[MAX_VERTEX_STREAMS], index_buffer;
};

// A zeroed struct is ready for use.
struct geometry_cache {
    LIST(struct cached_geometry) entries; // sorted by key
    GLuint instance_buffer;
    bool has_instance_attributes; // they are enabled
    GLuint bound_index_buffer;    // of the last state that was bound, or 0 if its indices are in CPU memory
};

// Points the attributes at the geometry and the instances of `state`. Leaves GL_ARRAY_BUFFER unbound.
void rf_geometry_cache_bind_state(struct geometry_cache *cache, const struct command_list *list,
                                  const struct command_state *state);
// Disables the instance attributes, which other users of the context do not reset.
void rf_geometry_cache_unbind_instances(struct geometry_cache *cache);
void rf_geometry_cache_finish(struct geometry_cache *cache);
