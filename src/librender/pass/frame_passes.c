#include "pass/frame_passes.h"

#include "pass/effect.h"
#include "pass/lighting_passes.h"
#include "scene/shape.h"
#include "view/gather.h"
#include "view/lens.h"
#include "view/occlusion.h"
#include "view/reflection.h"

// The queues of a view's surfaces, in draw order.
enum render_queue : int {
    QUEUE_OPAQUE,
    QUEUE_OPAQUE_CUSTOM, // custom shaders may be expensive: drawn after other opaque geometry, for early-Z
    QUEUE_BLENDED,
    QUEUE_OVERLAY,
    // The next three blend over display colors, so they go into a separate layer, which the resolve composites on top.
    QUEUE_SHADOW,
    QUEUE_ADDITIVE,
    QUEUE_ADDITIVE_OVERLAY,
    QUEUE_NONE,
};

// The state for adding the passes of one image.
struct view_image_builder {
    struct frame_passes *frame;
    const struct view *view;
    enum target_format format;
    struct draw *draws; // one for each of the view's surfaces
};

// Returns true for lenses and thin glass, which a camera focuses through.
static bool is_transparent_to_focus(const struct surface *surface) {
    return rf_item_is_lens(&surface->item) ||
           (rf_item_is_glass(&surface->item) && surface->item.material->thickness * surface->item.thickness_scale == 0);
}

static bool is_excluded_from_depth(enum depth_usage usage, const struct surface *surface) {
    return usage != DEPTH_USAGE_DEFAULT &&
           (is_transparent_to_focus(surface) || (usage == DEPTH_USAGE_OCCLUSION && rf_item_is_glass(&surface->item)));
}

// Returns true for a blended surface that depth of field focuses on where its alpha is high. The alpha of an additive
// shader says nothing about how much it adds.
static bool can_take_focus(const struct surface *surface) {
    const struct material *material = surface->item.material;
    return !rf_surface_is_portal(surface) && !material->is_shadow_overlay && !material->is_decal &&
           (!material->shader || material->blend == BLEND_ALPHA);
}

static enum render_queue select_queue(const struct view_image_builder *builder, const struct surface *surface) {
    const struct material *material = surface->item.material;
    if (is_excluded_from_depth(builder->frame->depth_usage, surface) && !surface->contains_eye)
        return QUEUE_NONE;
    bool masks_blending =
        builder->format == FORMAT_ID || (builder->frame->depth_usage == DEPTH_USAGE_FOCUS && can_take_focus(surface));
    if (!rf_format_has_color(builder->format))
        return material->is_overlay || (rf_surface_is_blended(surface) && !masks_blending) ? QUEUE_NONE : QUEUE_OPAQUE;
    bool blends_in_display = rf_surface_is_blended(surface) && builder->view->options->aov == AOV_COLOR;
    if (blends_in_display && material->blend == BLEND_DISPLAY && builder->frame->omits_additive_display)
        return QUEUE_NONE;
    if (blends_in_display && material->blend == BLEND_DISPLAY)
        return material->is_overlay ? QUEUE_ADDITIVE_OVERLAY : QUEUE_ADDITIVE;
    return blends_in_display && material->is_shadow_overlay       ? QUEUE_SHADOW
           : material->is_overlay                                 ? QUEUE_OVERLAY
           : rf_surface_is_blended(surface)                       ? QUEUE_BLENDED
           : material->shader || rf_item_is_glass(&surface->item) ? QUEUE_OPAQUE_CUSTOM
                                                                  : QUEUE_OPAQUE;
}

static bool has_queued_surfaces(const struct view_image_builder *builder, enum render_queue queue) {
    LIST_FOR_EACH (surface, builder->view->surfaces)
        if (select_queue(builder, surface) == queue)
            return true;
    return false;
}

// Opaque surfaces are drawn front to back, for early-Z, and the others back to front.
static void add_queue_draws(const struct view_image_builder *builder, enum render_queue queue,
                            enum depth_blend_state depth_blend) {
    size_t count = builder->view->surfaces.count;
    for (size_t i = 0; i < count; i++) {
        struct draw draw = builder->draws[depth_blend == DEPTH_BLEND_OPAQUE ? i : count - 1 - i];
        bool has_coverage = !rf_surface_is_blended(draw.surface) || draw.surface->item.material->blend == BLEND_ALPHA;
        draw.depth_blend = depth_blend;
        if (select_queue(builder, draw.surface) == queue && (depth_blend != DEPTH_BLEND_DST_OUT || has_coverage))
            rf_pass_list_add_draw(&builder->frame->list, draw);
    }
}

static struct gl_rect get_render_rect(const struct view *view) {
    return view->options->disable_culling ? rf_frame_get_rect(view->options) : view->rect;
}

static target_id add_view_image(struct frame_passes *frame, const struct view *view, enum target_format format);

// Adds the image of the view at `view_index` in the tree. Returns 0 for index 0.
static target_id add_input_image(const struct view_image_builder *builder, int view_index, enum target_format format) {
    return view_index ? add_view_image(builder->frame, &builder->frame->list.tree->views[view_index], format) : 0;
}

// Returns true if `surface` shows its view's pixels unshaded. In depth, normal and ID images, screens do so too, and
// so do the lenses and portals that depth of field focuses through.
static bool copies_view(const struct view_image_builder *builder, const struct surface *surface) {
    if (surface->is_passthrough)
        return true;
    if (rf_format_has_color(builder->format) || !surface->view_index)
        return false;
    if (surface->item.node->kind == NODE_SCREEN)
        return true;
    bool is_screen_mapped = rf_surface_is_portal(surface) && surface->item.node->portal.mapping == MAPPING_SCREEN;
    return builder->frame->depth_usage != DEPTH_USAGE_DEFAULT && (surface->contains_eye || is_screen_mapped);
}

static target_id add_depth_image(struct frame_passes *frame, const struct view *view, enum depth_usage usage) {
    frame->depth_usage = usage;
    target_id depth = add_view_image(frame, view, FORMAT_LINEAR_DEPTH);
    frame->depth_usage = DEPTH_USAGE_DEFAULT;
    return depth;
}

static target_id get_occlusion_image(struct frame_passes *frame, const struct view *view) {
    struct shared_images *images = &frame->shared_images[view - frame->list.tree->views];
    if (!images->occlusion)
        images->occlusion =
            rf_lighting_passes_add_occlusion(&frame->list, view, add_depth_image(frame, view, DEPTH_USAGE_OCCLUSION));
    return images->occlusion;
}

static void add_reflection_inputs(const struct view_image_builder *builder, struct draw *draw) {
    struct pass_list *list = &builder->frame->list;
    int index = draw->surface->reflection_view_index;
    struct shared_images *images = &builder->frame->shared_images[index];
    if (!images->reflection)
        images->reflection = add_input_image(builder, index, FORMAT_HDR_COLOR);
    draw->inputs[INPUT_REFLECTION] = images->reflection;
    if (!rf_reflection_needs_blur(builder->view, draw->surface))
        return;
    if (!images->reflection_blur)
        images->reflection_blur = rf_lighting_passes_add_reflection_blur(
            list, &list->tree->views[index], images->reflection, add_input_image(builder, index, FORMAT_LINEAR_DEPTH));
    draw->inputs[INPUT_REFLECTION_BLUR] = images->reflection_blur;
}

// Returns the draw of `surface`, after adding the passes of the images that it samples.
static struct draw build_draw(const struct view_image_builder *builder, const struct surface *surface) {
    const struct shader *shader = surface->item.material->shader;
    bool has_color = rf_format_has_color(builder->format);
    bool copies = copies_view(builder, surface);
    struct draw draw = {.shading = copies ? SHADING_COPY : SHADING_MATERIAL,
                        .surface = surface,
                        .lights = builder->view->contents->lights.active_mask};
    if (copies) {
        draw.inputs[INPUT_VIEW] = add_input_image(builder, surface->view_index, builder->format);
    } else if (has_color && surface->has_sphere_view) {
        draw.inputs[INPUT_VIEW] = add_input_image(builder, surface->view_index, FORMAT_HDR_COLOR);
        draw.inputs[INPUT_VIEW_DEPTH] = add_input_image(builder, surface->view_index, FORMAT_LINEAR_DEPTH);
    } else if (has_color && rf_item_is_glass(&surface->item) && surface->view_index) {
        target_id *image = &builder->frame->shared_images[surface->view_index].glass;
        if (!*image)
            *image = add_input_image(builder, surface->view_index, FORMAT_HDR_COLOR);
        draw.inputs[INPUT_VIEW] = *image;
    } else if (has_color && shader) {
        draw.inputs[INPUT_VIEW] = add_input_image(builder, surface->view_index, FORMAT_HDR_COLOR);
        draw.inputs[INPUT_MIRROR] = add_input_image(builder, surface->mirror_view_index, FORMAT_HDR_COLOR);
        if (shader->reads_view_depth)
            draw.inputs[INPUT_VIEW_DEPTH] = add_input_image(builder, surface->view_index, FORMAT_LINEAR_DEPTH);
        if (shader->reads_mirror_depth)
            draw.inputs[INPUT_MIRROR_DEPTH] = add_input_image(builder, surface->mirror_view_index, FORMAT_LINEAR_DEPTH);
    }
    if (has_color && surface->reflection_view_index)
        add_reflection_inputs(builder, &draw);
    if (has_color && !copies && builder->view->occlusion_view && rf_occlusion_affects_surface(surface))
        draw.inputs[INPUT_OCCLUSION] = get_occlusion_image(builder->frame, builder->view->occlusion_view);
    return draw;
}

// Renders the depth of the front of the lens or glass that samples this view. Blended surfaces compare with it, to
// discard their fragments in front of the lens.
static void add_lens_depth_pass(const struct view_image_builder *builder) {
    struct pass_list *list = &builder->frame->list;
    const struct view *view = builder->view;
    target_id front = 0;
    LIST_FOR_EACH (surface, view->surfaces) {
        if (!surface->depth_peeled)
            continue;
        if (!front) {
            struct gl_rect rect =
                rf_gl_rect_intersect(rf_gl_rect_expand(get_render_rect(view), 1, 1), rf_frame_get_rect(view->options));
            front = rf_pass_list_add_target(list, FORMAT_DEPTH_BUFFER, 1, rect);
            rf_pass_list_begin_pass(list, view, 0, front);
            rf_pass_list_add_fill_draw(list,
                                       (struct draw){.depth_blend = DEPTH_BLEND_REPLACE, .shading = SHADING_ZERO});
            LIST_FOR_EACH (lens, view->parent->surfaces)
                if (lens->view_index == view - list->tree->views)
                    rf_pass_list_add_draw(
                        list,
                        (struct draw){.depth_blend = DEPTH_BLEND_OPAQUE, .shading = SHADING_ZERO, .surface = lens});
        }
        builder->draws[surface - view->surfaces.items].inputs[INPUT_LENS_FRONT] = front;
    }
}

// Clears the coverage of opaque geometry in front of the lens, which tells the lens's shader not to sample it.
static void add_lens_occlusion_draws(const struct view_image_builder *builder) {
    struct frame_passes *frame = builder->frame;
    const struct view *view = builder->view;
    static const struct material plain_material = {.double_sided = true};
    float depth = rf_lens_get_min_depth(view, view->lens);
    rf_pass_list_add_draw(
        &frame->list,
        (struct draw){.depth_blend = DEPTH_BLEND_CLEAR_ALPHA, .shading = SHADING_ZERO, .surface = view->lens});
    if (depth <= view->near)
        return;
    struct surface *plane = &frame->lens_planes[view - frame->list.tree->views];
    *plane = rf_gather_make_fullscreen_surface(
        view, (struct item){.node = view->lens->item.node, .mesh = &frame->quad_mesh, .material = &plain_material},
        depth);
    rf_pass_list_add_draw(
        &frame->list, (struct draw){.depth_blend = DEPTH_BLEND_CLEAR_ALPHA, .shading = SHADING_ZERO, .surface = plane});
}

// Adds the display layer, or returns 0 if no surface needs one. Surfaces that cover part of the layer erase that part,
// so that the layer can be composited over everything.
static target_id add_display_layer(const struct view_image_builder *builder, int sample_count, target_id depth) {
    struct pass_list *list = &builder->frame->list;
    bool has_shadow_overlays = has_queued_surfaces(builder, QUEUE_SHADOW);
    if (!has_shadow_overlays && !has_queued_surfaces(builder, QUEUE_ADDITIVE) &&
        !has_queued_surfaces(builder, QUEUE_ADDITIVE_OVERLAY))
        return 0;
    target_id layer = rf_pass_list_add_target(list, FORMAT_DISPLAY_COLOR, sample_count, get_render_rect(builder->view));
    rf_pass_list_begin_pass(list, builder->view, layer, depth);
    rf_pass_list_add_fill_draw(list, (struct draw){.depth_blend = DEPTH_BLEND_COLOR_ONLY, .shading = SHADING_ZERO});
    add_queue_draws(builder, QUEUE_SHADOW, DEPTH_BLEND_TRANSPARENT);
    if (has_shadow_overlays)
        add_queue_draws(builder, QUEUE_BLENDED, DEPTH_BLEND_DST_OUT);
    add_queue_draws(builder, QUEUE_ADDITIVE, DEPTH_BLEND_TRANSPARENT);
    add_queue_draws(builder, QUEUE_OVERLAY, DEPTH_BLEND_DST_OUT);
    add_queue_draws(builder, QUEUE_ADDITIVE_OVERLAY, DEPTH_BLEND_TRANSPARENT);
    return layer;
}

// Returns true if a draw from `first_draw` on adds to display colors.
static bool has_additive_display_draws(const struct pass_list *list, size_t first_draw) {
    for (size_t i = first_draw; i < list->draws.count; i++) {
        const struct draw *draw = &list->draws.items[i];
        if (draw->surface && draw->surface->item.material->blend == BLEND_DISPLAY)
            return true;
    }
    return false;
}

static target_id add_base_color_image(struct frame_passes *frame, const struct view *view) {
    frame->omits_additive_display = true;
    target_id image = add_view_image(frame, view, FORMAT_HDR_COLOR);
    frame->omits_additive_display = false;
    return image;
}

static target_id add_effect_image(struct frame_passes *frame, const struct view *view, enum target_format format) {
    const struct effect *effect = &rf_view_get_screen(view)->effect;
    const struct view *child = view;
    while (child->parent != view)
        child++;
    if (!rf_format_has_color(format) || view->options->aov == AOV_NAN)
        return add_view_image(frame, child, format);
    size_t first_draw = frame->list.draws.count;
    struct effect_inputs inputs = {.hdr_color = add_view_image(frame, child, FORMAT_HDR_COLOR)};
    if (effect->kind == EFFECT_DEPTH_OF_FIELD) {
        if (!frame->omits_additive_display && has_additive_display_draws(&frame->list, first_draw))
            inputs.base_color = add_base_color_image(frame, child);
        inputs.depth = add_depth_image(frame, child, DEPTH_USAGE_FOCUS);
    }
    target_id result = rf_pass_list_add_target(&frame->list, format, 1, get_render_rect(view));
    frame->list.targets.items[result].mipmapped = view->blurred;
    rf_effect_add_passes(&frame->list, view, inputs, result);
    return result;
}

static target_id add_view_image(struct frame_passes *frame, const struct view *view, enum target_format format) {
    if (rf_view_get_effect(view))
        return add_effect_image(frame, view, format);
    struct pass_list *list = &frame->list;
    struct view_image_builder builder = {.frame = frame,
                                         .view = view,
                                         .format = format,
                                         .draws = rf_memory_alloc_zeroed(view->surfaces.count, sizeof(struct draw))};
    LIST_FOR_EACH (surface, view->surfaces)
        builder.draws[surface - view->surfaces.items] = select_queue(&builder, surface) == QUEUE_NONE
                                                            ? (struct draw){.surface = surface}
                                                            : build_draw(&builder, surface);
    if (rf_format_has_color(format))
        add_lens_depth_pass(&builder);

    int sample_count = view->options->multisample ? MSAA_SAMPLE_COUNT : 1;
    struct gl_rect rect = get_render_rect(view);
    struct view_image image = {.first_pass = list->passes.count};
    struct draw resolve = {.depth_blend = DEPTH_BLEND_COLOR_ONLY, .shading = SHADING_RESOLVE};
    target_id depth = rf_pass_list_add_target(list, FORMAT_DEPTH_BUFFER, sample_count, rect);
    resolve.inputs[INPUT_SAMPLES] =
        rf_pass_list_add_target(list, rf_format_has_color(format) ? FORMAT_HDR_COLOR : format, sample_count, rect);
    rf_pass_list_begin_pass(list, view, resolve.inputs[INPUT_SAMPLES], depth);
    rf_pass_list_add_fill_draw(list, (struct draw){.depth_blend = DEPTH_BLEND_REPLACE, .shading = SHADING_SKY});
    add_queue_draws(&builder, QUEUE_OPAQUE, DEPTH_BLEND_OPAQUE);
    add_queue_draws(&builder, QUEUE_OPAQUE_CUSTOM, DEPTH_BLEND_OPAQUE);
    add_queue_draws(&builder, QUEUE_BLENDED, DEPTH_BLEND_TRANSPARENT);
    add_queue_draws(&builder, QUEUE_OVERLAY, DEPTH_BLEND_TRANSPARENT);
    if (rf_format_has_color(format) && rf_lens_needs_depth_peeling(view))
        add_lens_occlusion_draws(&builder);
    resolve.inputs[INPUT_DISPLAY_LAYER] = add_display_layer(&builder, sample_count, depth);

    image.aperture_pass = list->passes.count;
    // The resolve ignores samples outside the aperture, where geometry may have been clipped.
    if (view->aperture && !view->is_effect_input && sample_count > 1 && rf_format_has_color(format)) {
        resolve.inputs[INPUT_APERTURE] = depth;
        rf_pass_list_begin_pass(list, view->parent, 0, depth);
        rf_pass_list_add_draw(
            list,
            (struct draw){.depth_blend = DEPTH_BLEND_APERTURE, .shading = SHADING_ZERO, .surface = view->aperture});
    }

    target_id result = rf_pass_list_add_target(list, format, 1, rect);
    list->targets.items[result].mipmapped = view->blurred && format == FORMAT_HDR_COLOR;
    image.resolve_pass = list->passes.count;
    rf_pass_list_begin_pass(list, view, result, 0);
    rf_pass_list_add_fill_draw(list, resolve);
    LIST_PUSH(list->view_images, image);
    free(builder.draws);
    return result;
}

void rf_frame_passes_build(struct frame_passes *frame, const struct view_tree *tree) {
    static const enum target_format formats[] = {[AOV_COLOR] = FORMAT_DISPLAY_COLOR,
                                                 [AOV_DEPTH] = FORMAT_LINEAR_DEPTH,
                                                 [AOV_NORMAL] = FORMAT_NORMAL,
                                                 [AOV_ID] = FORMAT_ID,
                                                 [AOV_NAN] = FORMAT_HDR_COLOR};
    struct pass_list *list = &frame->list;
    if (!frame->lens_planes) {
        struct shape quad_shape = rf_shape_get_default(SHAPE_PLANE);
        rf_shape_build_mesh(&quad_shape, nullptr, &frame->quad_mesh);
        frame->lens_planes = rf_memory_alloc_zeroed(MAX_VIEWS, sizeof *frame->lens_planes);
    }
    rf_pass_list_reset(list, tree);
    for (int i = 0; i < tree->count; i++)
        frame->shared_images[i] = (struct shared_images){};
    enum target_format format =
        tree->options.linear_output && tree->options.aov == AOV_COLOR ? FORMAT_HDR_COLOR : formats[tree->options.aov];
    list->output_target = add_view_image(frame, tree->views, format);
}

void rf_frame_passes_finish(struct frame_passes *frame) {
    rf_pass_list_finish(&frame->list);
    rf_mesh_finish(&frame->quad_mesh);
    free(frame->lens_planes);
    *frame = (struct frame_passes){};
}
