#include "visibility/fragment_batch.h"

#include "pass/variant.h"

// A batch ends at either limit, so that its attributes and pixels stay in the cache.
static constexpr size_t BATCH_FRAGMENTS = 32768;
static constexpr size_t BATCH_TILES = 2048;
// Fewer pixels cost less to shade than to test for RATE_CORNERS.
static constexpr unsigned MIN_COARSE_PIXELS = 16;
static constexpr uint64_t QUAD_ORIGIN_PIXELS = 0x0055005500550055;

static_assert(BATCH_FRAGMENTS + (size_t)(MSAA_SAMPLE_COUNT * TILE_PIXEL_COUNT + MAX_TILE_LAYERS + 1) *
                                    (TILE_PIXEL_COUNT + FRAGMENT_BLOCK_SIZE) <=
              (size_t)FRAGMENT_LIST_WIDTH * FRAGMENT_LIST_HEIGHT);

// The resolve makes up the coverage of radiance over a transparent sky, which a copy would leave out.
static bool has_transparent_sky(const struct pass_list *list) {
    LIST_FOR_EACH (contents, list->tree->snapshot->worlds)
        if (contents->world->sky.alpha < 1)
            return true;
    return false;
}

void rf_fragment_batch_begin_image(struct fragment_batch *batch, struct visibility_buffer *buffer) {
    batch->buffer = buffer;
    batch->can_copy_tiles = buffer->format != FORMAT_DISPLAY_COLOR || !has_transparent_sky(buffer->list);
    batch->end_tile = batch->shaded_draws.count = 0;
    batch->coarse_cache = (struct flat_region_cache){};
    LIST_RESIZE(batch->draws, buffer->draws.count);
    LIST_FOR_EACH (draw, batch->draws)
        draw->is_prepared = false;
}

// Returns the world's lights that may reach the sphere.
static light_mask select_lights(const struct view *view, struct bounding_sphere sphere) {
    const struct light_list *lights = &view->contents->lights;
    light_mask selected = lights->active_mask & ~POINT_LIGHT_MASK;
    LIGHT_MASK_EACH (index, lights->active_mask & POINT_LIGHT_MASK) {
        const struct light *light = &lights->items[index];
        struct bounding_sphere relative = {
            .center = glms_vec3_sub(sphere.center, glms_vec3_sub(light->position, view->eye)), .radius = sphere.radius};
        selected |= (light_mask)rf_light_intersects_sphere(light, relative) << index;
    }
    // Each light count needs programs of its own, so the count is rounded up to a power of two, and at least 2.
    LIGHT_MASK_EACH (index, lights->active_mask & POINT_LIGHT_MASK) {
        unsigned count = (unsigned)__builtin_popcountg(selected & POINT_LIGHT_MASK);
        selected |= (light_mask)(count < 2 || count & (count - 1)) << index;
    }
    return selected;
}

static enum shading_rate select_draw_rate(const struct visibility_buffer *buffer, const struct visibility_draw *source,
                                          const struct program_variant *variant) {
    const struct variant_key *key = &variant->key;
    if (key->kind == PROGRAM_SOLID_COLOR || key->kind == PROGRAM_SOLID_SURFACE)
        return RATE_NONE;
    if (key->kind == PROGRAM_SKY && key->sky_kind == SKY_GRADIENT && !key->fog_segment_count)
        return RATE_ROW;
    if (buffer->format == FORMAT_LINEAR_DEPTH && source->role == ROLE_OPAQUE && key->kind == PROGRAM_MATERIAL &&
        buffer->view->options->aov != AOV_DEPTH)
        return RATE_DEPTH;
    return key->shades_quads ? RATE_QUAD : RATE_PIXEL;
}

static struct draw get_shaded_draw(const struct visibility_draw *source, light_mask lights) {
    struct draw draw = *source->draw;
    draw.shades_fragment_list = true;
    draw.first_index = draw.index_count = 0;
    draw.lights = lights;
    return draw;
}

struct draw rf_fragment_batch_describe_draw(const struct visibility_buffer *buffer, struct visibility_draw *source) {
    const struct surface *surface = source->draw->surface;
    struct draw draw = get_shaded_draw(source, source->draw->lights);
    if (surface)
        draw.lights &= select_lights(buffer->view, surface->bounding_sphere);
    struct program_variant variant = rf_variant_select(buffer->list, source->pass, &draw);
    source->format = (struct fragment_format){.lights = draw.lights,
                                              .rate = select_draw_rate(buffer, source, &variant),
                                              .attribute_mask = variant.key.fragment_attribute_mask,
                                              .words = rf_variant_get_words(&variant.key),
                                              .shades_quads = variant.key.shades_quads,
                                              .writes_sample_mask = variant.key.writes_sample_mask,
                                              .filters_normals = variant.key.filters_specular,
                                              .may_discard = variant.key.blend == BLEND_MASK ||
                                                             (variant.shader && variant.shader->has_discard)};
    return draw;
}

static void prepare_draw(const struct visibility_buffer *buffer, const struct visibility_draw *source,
                         struct batch_draw *draw) {
    const struct view *view = buffer->view;
    const struct surface *surface = source->draw->surface;
    struct fragment_format format = source->format;
    struct draw shaded = get_shaded_draw(source, format.lights);
    *draw = (struct batch_draw){.is_prepared = true, .rate = format.rate};
    if (draw->rate == RATE_NONE) {
        vec4s color = rf_variant_get_solid_color(buffer->list, source->pass, source->draw);
        draw->solid_color = (float4){color.x, color.y, color.z, color.w};
        return;
    }
    draw->may_discard = format.may_discard;
    draw->writes_sample_mask = format.writes_sample_mask;
    draw->interpolator = rf_interpolator_make(view, surface, &format);
    if (surface && draw->rate == RATE_PIXEL && source->role == ROLE_OPAQUE && buffer->format != FORMAT_LINEAR_DEPTH)
        draw->coarse = rf_coarse_shading_from_draw(buffer->list, view, &shaded, buffer->has_display_layer);
}

target_id rf_fragment_batch_get_copy_source(const struct fragment_batch *batch, struct visibility_tile tile) {
    if (tile.coverage_count != 1 || !batch->can_copy_tiles)
        return 0;
    const struct draw *draw =
        batch->buffer->draws.items[batch->buffer->coverages.items[tile.first_coverage].draw_index].draw;
    return draw->shading == SHADING_COPY ? draw->inputs[INPUT_VIEW] : 0;
}

static void select_pixels(struct fragment_batch *batch, const struct batch_draw *draw, const struct coverage *coverage,
                          struct batch_entry *entry) {
    uint64_t pixels = rf_coverage_get_pixels(coverage);
    entry->rate = draw->rate;
    if (draw->coarse.is_smooth && (unsigned)__builtin_popcountg(pixels) >= MIN_COARSE_PIXELS &&
        rf_coarse_shading_is_accurate(&draw->coarse, &batch->coarse_cache, &draw->interpolator.rays, coverage,
                                      entry->tile_x, entry->tile_y)) {
        entry->rate = RATE_CORNERS;
        entry->pixels = TILE_CORNER_PIXELS;
    } else if (draw->rate == RATE_QUAD) {
        pixels |= pixels >> TILE_SIZE;
        entry->pixels = (pixels | pixels >> 1) & QUAD_ORIGIN_PIXELS;
    } else {
        entry->pixels = draw->rate == RATE_ROW ? TILE_FIRST_COLUMN : draw->rate == RATE_PIXEL ? pixels : 0;
    }
}

static void add_entry(struct fragment_batch *batch, const struct coverage *coverage, struct batch_entry *entry) {
    struct batch_draw *draw = &batch->draws.items[coverage->draw_index];
    if (!draw->is_prepared)
        prepare_draw(batch->buffer, &batch->buffer->draws.items[coverage->draw_index], draw);
    select_pixels(batch, draw, coverage, entry);
    if (!entry->pixels)
        return;
    uint32_t entry_index = (uint32_t)(entry - batch->entries.items);
    if (!draw->fragment_count) {
        LIST_PUSH(batch->shaded_draws, coverage->draw_index);
        batch->fragment_count += FRAGMENT_BLOCK_SIZE;
        draw->first_entry = entry_index;
    } else if (entry->rate == RATE_ROW && batch->entries.items[draw->last_entry].tile_y == entry->tile_y) {
        entry->first_fragment = batch->entries.items[draw->last_entry].first_fragment;
        return;
    } else {
        batch->entries.items[draw->last_entry].next_entry = entry_index;
    }
    uint32_t count = (unsigned)__builtin_popcountg(entry->pixels) * (entry->rate == RATE_QUAD ? 4 : 1);
    draw->last_entry = entry_index;
    entry->first_fragment = draw->fragment_count;
    draw->fragment_count += count;
    batch->fragment_count += count;
}

static uint32_t get_padded_count(const struct batch_draw *draw) {
    return draw->fragment_count + -draw->fragment_count % FRAGMENT_BLOCK_SIZE;
}

static void assign_ranges(struct fragment_batch *batch) {
    uint32_t fragment_count = 0, texel_count = 0;
    LIST_FOR_EACH (index, batch->shaded_draws) {
        struct batch_draw *draw = &batch->draws.items[*index];
        draw->first_fragment = fragment_count;
        draw->first_texel = texel_count;
        fragment_count += get_padded_count(draw);
        texel_count += get_padded_count(draw) * draw->interpolator.texels_per_fragment;
    }
    batch->fragment_count = fragment_count;
    batch->texel_count = texel_count + INTERPOLATOR_SLACK_TEXELS;
}

int rf_batch_draw_get_texel_origin(const struct batch_draw *draw) {
    return (int)draw->first_texel - (int)(draw->first_fragment * draw->interpolator.texels_per_fragment);
}

bool rf_fragment_batch_advance(struct fragment_batch *batch) {
    const struct visibility_buffer *buffer = batch->buffer;
    if (batch->end_tile == buffer->tiles.count)
        return false;
    LIST_FOR_EACH (index, batch->shaded_draws)
        batch->draws.items[*index].fragment_count = 0;
    batch->shaded_draws.count = batch->entries.count = batch->fragment_count = 0;
    batch->first_tile = batch->end_tile;
    batch->first_coverage = buffer->tiles.items[batch->first_tile].first_coverage;
    struct gl_rect bounds = buffer->forward_tiles.bounds;
    size_t width = (size_t)(bounds.x1 - bounds.x0);
    for (size_t tile_count = 0;
         batch->end_tile < buffer->tiles.count && batch->fragment_count < BATCH_FRAGMENTS && tile_count < BATCH_TILES;
         batch->end_tile++) {
        struct visibility_tile tile = buffer->tiles.items[batch->end_tile];
        struct batch_entry entry = {.tile_x = (uint16_t)((size_t)bounds.x0 + batch->end_tile % width),
                                    .tile_y = (uint16_t)((size_t)bounds.y0 + batch->end_tile / width)};
        bool is_copy = rf_fragment_batch_get_copy_source(batch, tile);
        tile_count += tile.coverage_count && !is_copy;
        for (uint32_t i = 0; i < tile.coverage_count; i++) {
            LIST_PUSH(batch->entries, entry);
            if (!is_copy)
                add_entry(batch, &buffer->coverages.items[tile.first_coverage + i],
                          &batch->entries.items[batch->entries.count - 1]);
        }
    }
    assign_ranges(batch);
    return true;
}

void rf_fragment_batch_interpolate(const struct fragment_batch *batch, struct lookup_sources *lookup_sources,
                                   float4 *texels) {
    const struct coverage *coverages = batch->buffer->coverages.items + batch->first_coverage;
    LIST_FOR_EACH (index, batch->shaded_draws) {
        const struct batch_draw *draw = &batch->draws.items[*index];
        const struct visibility_draw *source = &batch->buffer->draws.items[*index];
        struct draw shaded = get_shaded_draw(source, source->format.lights);
        struct fragment_lookups lookups;
        rf_fragment_lookups_init(&lookups, lookup_sources, batch->buffer->view, &shaded, source->format.words);
        struct fragment_source sources[INTERPOLATOR_LANE_COUNT];
        size_t count = 0;
        for (uint32_t i = draw->first_entry;; i = batch->entries.items[i].next_entry) {
            if (count == INTERPOLATOR_LANE_COUNT) {
                texels = rf_interpolator_write_fragments(&draw->interpolator, &lookups, sources, count, 0, texels);
                count = 0;
            }
            const struct batch_entry *entry = &batch->entries.items[i];
            sources[count++] = (struct fragment_source){.coverage = &coverages[i],
                                                        .pixels = entry->pixels,
                                                        .tile_x = entry->tile_x,
                                                        .tile_y = entry->tile_y,
                                                        .is_unshadowed = entry->rate == RATE_CORNERS};
            if (i == draw->last_entry)
                break;
        }
        // The padding repeats a real fragment, since a shader could loop without end on other values.
        texels = rf_interpolator_write_fragments(&draw->interpolator, &lookups, sources, count,
                                                 get_padded_count(draw) - draw->fragment_count, texels);
    }
}

void rf_fragment_batch_finish(struct fragment_batch *batch) {
    LIST_FREE(batch->draws);
    LIST_FREE(batch->entries);
    LIST_FREE(batch->shaded_draws);
}
