#include "model/import_texture.h"

#include <string.h>

#include "base/system.h"
#include "image/image_file.h"
#include "model/resolver.h"
#include "scene/input.h"
#include "scene/texture_alpha.h"
#include "scene/texture_file.h"

// Copies one channel to all four.
static void broadcast_channel(struct texture *texture, enum source_channel channel) {
    for (uint8_t *texel = texture->pixels; texel < texture->pixels + 4 * rf_texture_count_texels(texture); texel += 4)
        memset(texel, channel == SOURCE_LUMA ? (texel[0] + 2 * texel[1] + texel[2]) / 4 : texel[channel - SOURCE_RED],
               4);
}

static void remap_values(struct texture *texture, struct texel_conversion conversion, int channel_count) {
    uint8_t levels[UINT8_MAX + 1];
    for (int level = 0; level <= UINT8_MAX; level++) {
        float value = glm_lerp(conversion.black_offset, 1 + conversion.white_offset, (float)level / UINT8_MAX);
        levels[level] = (uint8_t)lroundf(UINT8_MAX * glm_clamp_zo(value));
    }
    for (uint8_t *texel = texture->pixels; texel < texture->pixels + 4 * rf_texture_count_texels(texture); texel += 4)
        for (int c = 0; c < channel_count; c++)
            texel[c] = levels[texel[c]];
}

// A tangent-space normal map averages to +Z, so its blue channel clearly exceeds red and green.
static bool is_normal_map(const struct texture *texture) {
    constexpr int MIN_BLUE_EXCESS = 32; // 8-bit levels
    int64_t excess_sum = 0;
    for (const uint8_t *texel = texture->pixels; texel < texture->pixels + 4 * rf_texture_count_texels(texture);
         texel += 4)
        excess_sum += texel[2] - (texel[0] + texel[1]) / 2 - MIN_BLUE_EXCESS;
    return excess_sum > 0;
}

static float sample_height(const struct texture *texture, int x, int y) {
    size_t row = (size_t)((y + texture->height) % texture->height),
           column = (size_t)((x + texture->width) % texture->width);
    return (float)texture->pixels[4 * (row * (size_t)texture->width + column) + 1] / UINT8_MAX;
}

static void convert_height_to_normal_map(struct texture *texture) {
    constexpr float HEIGHT_SCALE = 0.01F; // height of white above black, as a fraction of the texture's size
    uint8_t *normals = rf_memory_realloc(nullptr, rf_texture_count_texels(texture), 4), *output = normals;
    for (int y = 0; y < texture->height; y++)
        for (int x = 0; x < texture->width; x++, output += 4) {
            vec3s normal = glms_vec3_normalize(
                VEC3((sample_height(texture, x - 1, y) - sample_height(texture, x + 1, y)) * (float)texture->width,
                     (sample_height(texture, x, y - 1) - sample_height(texture, x, y + 1)) * (float)texture->height,
                     2 / HEIGHT_SCALE));
            for (int c = 0; c < 3; c++)
                output[c] = (uint8_t)(UINT8_MAX * (normal.raw[c] + 1) / 2 + 0.5F);
            output[3] = UINT8_MAX;
        }
    free(texture->pixels);
    texture->pixels = normals;
}

static bool report_missing_texture(const struct importer *importer, const char *name,
                                   const struct string_list *searched_directories) {
    if (importer->request.allows_missing_textures) {
        rf_import_warn(importer, "texture '%s' not found; rendering without it", name);
        return true;
    }
    struct byte_buffer directory_list = {};
    LIST_FOR_EACH (directory, *searched_directories) {
        rf_string_append_format(&directory_list, "%s%s", directory_list.count ? ", " : "", *directory);
        rf_input_watch_path(importer->scene, *directory);
    }
    rf_error_set(importer->error, RF_ERROR_FILE_NOT_FOUND,
                 "texture '%s' not found; add it, or pass --allow-missing-textures. Searched, in any letter case and "
                 "image format: %s",
                 name, rf_string_from_buffer(&directory_list));
    LIST_FREE(directory_list);
    return false;
}

static bool decode_texture_file(struct importer *importer, const char *path, struct texture *texture) {
    struct byte_buffer content = {};
    bool ok = rf_package_read_file(&importer->package, path, &content, importer->error);
    if (ok && !rf_texture_decode(&content, texture, importer->error))
        ok = FAIL_WITH_CONTEXT(importer->error, "%s", path);
    LIST_FREE(content);
    return ok;
}

// Returns nullptr if the file is missing. The caller frees the result.
static char *find_texture_file(struct importer *importer, struct texture_request request,
                               struct string_list *searched_directories) {
    const char *referrer_paths[] = {request.referrer_path, importer->path};
    char *path = nullptr;
    for (size_t i = !request.referrer_path; !path && i < ARRAY_SIZE(referrer_paths); i++)
        path = rf_resolver_find_file(&importer->package, referrer_paths[i], request.name, true, searched_directories);
    return path;
}

// Leaves `texture` without pixels if the file is missing.
static bool read_texture_file(struct importer *importer, struct texture_request request, struct texture *texture) {
    [[gnu::cleanup(rf_string_list_finish)]] struct string_list searched_directories = {};
    char *path = find_texture_file(importer, request, &searched_directories);
    if (!path)
        return report_missing_texture(importer, request.name, &searched_directories);
    bool ok = decode_texture_file(importer, path, texture);
    free(path);
    return ok;
}

static void convert_texels(struct texture *texture, enum texture_usage usage, struct texel_conversion conversion) {
    enum source_channel channel = usage == TEXTURE_USAGE_COLOR ? SOURCE_DEFAULT : conversion.source_channel;
    // Exporters write the default for a bump map, luma, for normal maps too.
    if (usage == TEXTURE_USAGE_BUMP && (channel == SOURCE_DEFAULT || channel == SOURCE_LUMA) && is_normal_map(texture))
        return;
    if (usage == TEXTURE_USAGE_OPACITY && channel == SOURCE_DEFAULT && !rf_texture_has_transparency(texture))
        channel = SOURCE_LUMA;
    if (channel != SOURCE_DEFAULT)
        broadcast_channel(texture, channel);
    if (conversion.black_offset != 0 || conversion.white_offset != 0)
        remap_values(texture, conversion, usage == TEXTURE_USAGE_OPACITY ? 4 : 3);
    if (usage == TEXTURE_USAGE_BUMP)
        convert_height_to_normal_map(texture);
}

static bool load_texture(struct importer *importer, struct texture_request request, struct texture *texture) {
    if (!(request.embedded.items ? rf_texture_decode(&request.embedded, texture, importer->error)
                                 : read_texture_file(importer, request, texture)))
        return false;
    if (texture->pixels)
        convert_texels(texture, request.usage, request.conversion);
    return true;
}

// Requests with equal keys have the same pixels. Color and data differ in a float image, and in a selected channel.
static char *format_cache_key(struct texture_request request) {
    bool depends_on_usage = request.conversion.source_channel || rf_image_file_has_float_extension(request.name);
    return rf_string_format("%d %d %d %g %g %s\n%s", request.embedded.items != nullptr,
                            depends_on_usage ? request.usage : MAX(request.usage, TEXTURE_USAGE_DATA),
                            request.conversion.source_channel, request.conversion.black_offset,
                            request.conversion.white_offset, request.referrer_path ? request.referrer_path : "",
                            request.name);
}

bool rf_import_texture(struct importer *importer, struct texture_request request, const struct texture **texture) {
    char *key = format_cache_key(request);
    const struct texture *cached = nullptr; // a texture with the same pixels
    bool is_linear = request.usage != TEXTURE_USAGE_COLOR;
    LIST_FOR_EACH (entry, importer->textures)
        if (strcmp(entry->key, key) == 0 &&
            (!cached ||
             (entry->texture->is_linear == is_linear && rf_sampler_is_equal(entry->texture->sampler, request.sampler))))
            cached = entry->texture;
    if (cached && cached->is_linear == is_linear && rf_sampler_is_equal(cached->sampler, request.sampler)) {
        free(key);
        *texture = cached->pixels ? cached : nullptr;
        return true;
    }
    struct texture *added = rf_scene_add_texture(importer->scene);
    LIST_PUSH(importer->textures, (struct imported_texture){.key = key, .texture = added});
    if (cached)
        *added = (struct texture){.index = added->index,
                                  .width = cached->width,
                                  .height = cached->height,
                                  .borrows_pixels = true,
                                  .pixels = cached->pixels};
    added->is_linear = is_linear;
    added->sampler = request.sampler;
    if (!cached && !load_texture(importer, request, added))
        return false;
    *texture = added->pixels ? added : nullptr;
    return true;
}

struct decode_job {
    char *key;
    struct texture_request request;
    struct byte_buffer file; // of an image that is not embedded
    struct texture texture;
};

struct decode_jobs {
    struct decode_job *items;
    size_t count, capacity;
};

static bool decode_job_texture(void *context, struct rf_error *error) {
    struct decode_job *job = context;
    return rf_texture_decode(job->request.embedded.items ? &job->request.embedded : &job->file, &job->texture, error);
}

static void run_decode_job(void *jobs, size_t index) {
    struct rf_error error;
    (void)rf_memory_run_guarded(decode_job_texture, &((struct decode_job *)jobs)[index], &error);
}

static bool is_key_known(const struct importer *importer, const struct decode_jobs *jobs, const char *key) {
    LIST_FOR_EACH (entry, importer->textures)
        if (strcmp(entry->key, key) == 0)
            return true;
    LIST_FOR_EACH (job, *jobs)
        if (strcmp(job->key, key) == 0)
            return true;
    return false;
}

// Returns false if the job has no image to decode.
static bool read_job_file(struct importer *importer, struct decode_job *job) {
    if (job->request.embedded.items)
        return true;
    [[gnu::cleanup(rf_string_list_finish)]] struct string_list searched_directories = {};
    struct rf_error error;
    char *path = find_texture_file(importer, job->request, &searched_directories);
    bool ok = path && rf_package_read_file(&importer->package, path, &job->file, &error);
    free(path);
    return ok;
}

void rf_import_decode_textures(struct importer *importer, const struct texture_request *requests, size_t count) {
    struct decode_jobs jobs = {};
    for (const struct texture_request *request = requests; request < requests + count; request++) {
        struct decode_job job = {
            .key = format_cache_key(*request),
            .request = *request,
            .texture = {.is_linear = request->usage != TEXTURE_USAGE_COLOR, .sampler = request->sampler}};
        if (!is_key_known(importer, &jobs, job.key) && read_job_file(importer, &job)) {
            LIST_PUSH(jobs, job);
            continue;
        }
        free(job.key);
        LIST_FREE(job.file);
    }
    rf_system_run_in_parallel(jobs.count, run_decode_job, jobs.items);
    LIST_FOR_EACH (job, jobs) {
        LIST_FREE(job->file);
        if (!job->texture.pixels) {
            free(job->key);
            continue;
        }
        struct texture *added = rf_scene_add_texture(importer->scene);
        job->texture.index = added->index;
        *added = job->texture;
        LIST_PUSH(importer->textures, (struct imported_texture){.key = job->key, .texture = added});
        convert_texels(added, job->request.usage, job->request.conversion);
    }
    LIST_FREE(jobs);
}

// The tolerance is wide, because blending sorts a whole submesh. Exporters leave an unused alpha channel at 0.
enum blend_mode rf_import_infer_blend_mode(const struct texture *texture) {
    static const enum blend_mode modes[] = {[ALPHA_OPAQUE] = BLEND_OPAQUE,
                                            [ALPHA_EMPTY] = BLEND_OPAQUE,
                                            [ALPHA_CUTOUT] = BLEND_MASK,
                                            [ALPHA_TRANSLUCENT] = BLEND_ALPHA};
    constexpr struct alpha_tolerance TOLERANCE = {.margin_levels = 15, .translucent_percent = 10};
    return texture ? modes[rf_texture_classify_alpha(texture, TOLERANCE)] : BLEND_OPAQUE;
}
