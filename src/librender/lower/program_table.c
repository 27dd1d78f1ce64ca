#include "lower/program_table.h"

#include <string.h>

#include "base/hash.h"
#include "lower/program_source.h"
#include "lower/resource.h"

static const struct sampler_assignment samplers[] = {
    {"rf_maps", 0, MAP_COUNT},
    {"rf_view", UNIT_FIRST_INPUT + INPUT_VIEW, 1},
    {"rf_view_depth", UNIT_FIRST_INPUT + INPUT_VIEW_DEPTH, 1},
    {"rf_mirror", UNIT_FIRST_INPUT + INPUT_MIRROR, 1},
    {"rf_mirror_depth", UNIT_FIRST_INPUT + INPUT_MIRROR_DEPTH, 1},
    {"rf_lens_front", UNIT_FIRST_INPUT + INPUT_LENS_FRONT, 1},
    {"rf_samples", UNIT_FIRST_INPUT + INPUT_SAMPLES, 1},
    {"rf_display_layer", UNIT_FIRST_INPUT + INPUT_DISPLAY_LAYER, 1},
    {"rf_aperture", UNIT_FIRST_INPUT + INPUT_APERTURE, 1},
    {"rf_downsampled", UNIT_FIRST_INPUT + INPUT_DOWNSAMPLED, 1},
    {"rf_coc", UNIT_FIRST_INPUT + INPUT_COC, 1},
    {"rf_reflection", UNIT_FIRST_INPUT + INPUT_REFLECTION, 1},
    {"rf_reflection_blur", UNIT_FIRST_INPUT + INPUT_REFLECTION_BLUR, 1},
    {"rf_screen_occlusion", UNIT_FIRST_INPUT + INPUT_OCCLUSION, 1},
    {"rf_occlusion", UNIT_OCCLUSION, 1},
    {"rf_environment", UNIT_ENVIRONMENT, 1},
    {"rf_panorama", UNIT_PANORAMA, 1},
    {"rf_irradiance_map", UNIT_IRRADIANCE, 1},
    {"rf_shadow_pages", UNIT_SHADOW_PAGES, 1},
    {"rf_shadow_table", UNIT_SHADOW_TABLE, 1},
    {"rf_fragment_texels", UNIT_FRAGMENT_TEXELS, 1},
    {"rf_sky", UNIT_SKY, 1},
};

static bool are_variants_equal(const struct program_variant *a, const struct program_variant *b) {
    return a->shader == b->shader && a->vertex_shader == b->vertex_shader &&
           memcmp(&a->key, &b->key, sizeof a->key) == 0;
}

struct program_key rf_program_table_intern_variant(struct program_table *table, const struct program_variant *variant) {
    size_t index = 0;
    while (index < table->entries.count && !are_variants_equal(&table->entries.items[index].variant, variant))
        index++;
    if (index == table->entries.count) {
        size_t unpadded_size = offsetof(struct program_variant, key) + sizeof variant->key;
        LIST_PUSH(table->entries,
                  (struct program_entry){.variant = *variant, .hash = rf_hash_compute_u64(variant, unpadded_size, 0)});
    }
    return (struct program_key){.index = (uint32_t)index, .hash = table->entries.items[index].hash};
}

static struct program_desc describe_program(const void *context, struct program_key key) {
    const struct program_table *table = context;
    const struct program_variant *variant = &table->entries.items[key.index].variant;
    struct program_desc desc = {.samplers = samplers, .sampler_count = ARRAY_SIZE(samplers)};
    desc.vertex_source = rf_program_source_generate(variant, STAGE_VERTEX);
    desc.fragment_source = rf_program_source_generate(variant, STAGE_FRAGMENT);
    const struct shader *custom_shaders[] = {variant->shader, variant->vertex_shader};
    for (size_t i = 0; i < ARRAY_SIZE(custom_shaders); i++) {
        const struct shader *shader = custom_shaders[i];
        if (!shader)
            continue;
        desc.file_maps[desc.file_map_count++] = rf_resource_describe_source_files(shader);
        if (variant->key.checks_loop_limit && shader->has_loops && !desc.loop_file_name)
            desc.loop_file_name = shader->files.items[0];
    }
    return desc;
}

struct resource_provider rf_program_table_get_provider(const struct program_table *table) {
    return (struct resource_provider){.context = table,
                                      .describe_program = describe_program,
                                      .downsample_level = rf_resource_downsample_level,
                                      .premultiply_alpha = rf_resource_premultiply_alpha};
}

void rf_program_table_finish(struct program_table *table) {
    LIST_FREE(table->entries);
}
