#include "gpu/geometry_cache.h"

// Returns the index of the first entry whose key is at least `key`.
static size_t find_lower_bound(const struct geometry_cache *cache, uint64_t key) {
    size_t first = 0, end = cache->entries.count;
    while (first < end) {
        size_t middle = first + (end - first) / 2;
        if (cache->entries.items[middle].key < key)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

// glBufferData orphans the previous storage, so it does not wait for the draws that still read it.
static void upload_buffer(GLenum type, GLuint *buffer, const void *data, size_t size, GLenum usage) {
    if (!*buffer)
        glGenBuffers(1, buffer);
    glBindBuffer(type, *buffer);
    glBufferData(type, (GLsizeiptr)size, data, usage);
}

static void upload_geometry(struct cached_geometry *entry, const struct geometry_desc *geometry, GLenum usage) {
    entry->version = geometry->version;
    for (int i = 0; i < MAX_VERTEX_STREAMS; i++)
        if (geometry->streams[i])
            upload_buffer(GL_ARRAY_BUFFER, &entry->vertex_buffers[i], geometry->streams[i],
                          (size_t)geometry->vertex_count * geometry->layout->strides[i], usage);
    if (geometry->indices)
        upload_buffer(GL_ELEMENT_ARRAY_BUFFER, &entry->index_buffer, geometry->indices,
                      geometry->index_count * sizeof *geometry->indices, usage);
}

static struct cached_geometry acquire_buffers(struct geometry_cache *cache, const struct geometry_desc *geometry) {
    size_t index = find_lower_bound(cache, geometry->key), following_count = cache->entries.count - index;
    bool is_new = !following_count || cache->entries.items[index].key != geometry->key;
    if (is_new)
        LIST_PUSH(cache->entries, (struct cached_geometry){});
    struct cached_geometry *entry = &cache->entries.items[index];
    if (is_new) {
        rf_memory_move(entry + 1, entry, following_count * sizeof *entry);
        *entry = (struct cached_geometry){.key = geometry->key};
    }
    if (is_new || entry->version != geometry->version)
        upload_geometry(entry, geometry, is_new ? GL_STATIC_DRAW : GL_DYNAMIC_DRAW);
    return *entry;
}

// GL takes an offset into the bound buffer as a pointer.
static const void *convert_buffer_offset(size_t offset) {
    return (const void *)offset; // NOLINT(performance-no-int-to-ptr)
}

static void bind_vertex_attributes(const struct geometry_desc *geometry, const GLuint buffers[MAX_VERTEX_STREAMS]) {
    for (GLuint location = 0; location < MAX_VERTEX_ATTRIBUTES; location++) {
        struct attribute_layout attribute = geometry->layout->attributes[location];
        const uint8_t *stream = geometry->streams[attribute.stream_index];
        if (!stream || !attribute.component_count) {
            glDisableVertexAttribArray(location);
            continue;
        }
        GLuint buffer = buffers[attribute.stream_index];
        glBindBuffer(GL_ARRAY_BUFFER, buffer);
        glEnableVertexAttribArray(location);
        glVertexAttribPointer(location, attribute.component_count, GL_FLOAT, GL_FALSE,
                              geometry->layout->strides[attribute.stream_index],
                              buffer ? convert_buffer_offset(attribute.offset) : stream + attribute.offset);
    }
}

static void bind_instance_attributes(struct geometry_cache *cache, const struct command_instance *instances,
                                     size_t instance_count) {
    upload_buffer(GL_ARRAY_BUFFER, &cache->instance_buffer, instances, instance_count * sizeof *instances,
                  GL_STREAM_DRAW);
    for (GLuint i = 0; i < INSTANCE_ATTRIBUTE_COUNT; i++) {
        GLuint location = MAX_VERTEX_ATTRIBUTES + i;
        glEnableVertexAttribArray(location);
        glVertexAttribDivisor(location, 1);
        glVertexAttribPointer(location, 4, GL_FLOAT, GL_FALSE, sizeof *instances,
                              convert_buffer_offset(i * sizeof instances->attributes[0]));
    }
    cache->has_instance_attributes = true;
}

void rf_geometry_cache_unbind_instances(struct geometry_cache *cache) {
    for (GLuint i = 0; cache->has_instance_attributes && i < INSTANCE_ATTRIBUTE_COUNT; i++)
        glDisableVertexAttribArray(MAX_VERTEX_ATTRIBUTES + i);
    cache->has_instance_attributes = false;
}

void rf_geometry_cache_bind_state(struct geometry_cache *cache, const struct command_list *list,
                                  const struct command_state *state) {
    struct cached_geometry buffers = {};
    if (list->profile.geometry_buffers && state->geometry.key)
        buffers = acquire_buffers(cache, &state->geometry);
    cache->bound_index_buffer = buffers.index_buffer;
    bind_vertex_attributes(&state->geometry, buffers.vertex_buffers);
    if (state->instances.count)
        bind_instance_attributes(cache, list->instances.items + state->instances.first, state->instances.count);
    else
        rf_geometry_cache_unbind_instances(cache);
    glBindBuffer(GL_ARRAY_BUFFER, 0);
}

void rf_geometry_cache_finish(struct geometry_cache *cache) {
    rf_geometry_cache_unbind_instances(cache);
    LIST_FOR_EACH (entry, cache->entries) {
        glDeleteBuffers(MAX_VERTEX_STREAMS, entry->vertex_buffers);
        glDeleteBuffers(1, &entry->index_buffer);
    }
    glDeleteBuffers(1, &cache->instance_buffer);
    LIST_FREE(cache->entries);
}
