#include "pass/effect.h"

struct filter_chain {
    struct pass_list *list;
    const struct view *view;
};

// Adds a target whose pixels are 2^level frame pixels wide.
static target_id add_downsampled_target(const struct filter_chain *chain, enum target_format format, int level) {
    struct gl_rect frame = rf_frame_get_rect(chain->view->options);
    struct gl_rect rect = {.x1 = ((frame.x1 - 1) >> level) + 1, .y1 = ((frame.y1 - 1) >> level) + 1};
    LIST_PUSH(chain->list->targets,
              (struct target){.format = format, .width = rect.x1, .height = rect.y1, .sample_count = 1, .rect = rect});
    return (target_id)chain->list->targets.count - 1;
}

// Adds a pass that applies `filter` to the inputs of `draw`. Returns `target`.
static target_id add_filter_pass(const struct filter_chain *chain, target_id target, struct draw draw,
                                 struct filter_parameters filter) {
    return rf_pass_list_add_filter_pass(chain->list, chain->view, target, draw, filter);
}

// Adds a FILTER_RESAMPLE pass into a new target at `level`, and returns that target.
static target_id add_resample_pass(const struct filter_chain *chain, int level, struct draw draw, float source_scale,
                                   struct resample_parameters parameters) {
    return add_filter_pass(
        chain, add_downsampled_target(chain, FORMAT_HDR_COLOR, level), draw,
        (struct filter_parameters){.kind = FILTER_RESAMPLE, .source_scale = source_scale, .resample = parameters});
}

// Downsamples by up to two levels in each pass, and keeps only the radiance above `threshold`. The filter is a box,
// unless `is_smooth` widens a step of one level.
static target_id add_downsample_passes(const struct filter_chain *chain, target_id source, int source_level,
                                       int target_level, float threshold, bool is_smooth) {
    float single_step_offset = is_smooth ? 0.75F : 0;
    for (int level = source_level; level < target_level;) {
        int step = MIN(target_level - level, 2);
        struct resample_parameters parameters = {.tap_offset = step == 2 ? 1 : single_step_offset,
                                                 .threshold = level == source_level ? threshold : 0,
                                                 .tap_weight = 1};
        level += step;
        source = add_resample_pass(chain, level, (struct draw){.inputs[INPUT_DOWNSAMPLED] = source}, ldexpf(1, step),
                                   parameters);
    }
    return source;
}

// One sample of a subpixel emitter or of a sliver would otherwise bloom into a disc, in the frames that hit it.
static target_id add_outlier_pass(const struct filter_chain *chain, const struct effect *effect, target_id hdr_color) {
    constexpr float max_isolated_radiance = 16;
    return add_filter_pass(
        chain, add_downsampled_target(chain, FORMAT_HDR_COLOR, 0),
        (struct draw){.inputs[INPUT_DOWNSAMPLED] = hdr_color},
        (struct filter_parameters){.kind = FILTER_LIMIT_OUTLIERS,
                                   .source_scale = 1,
                                   .resample.threshold = max_isolated_radiance * glm_max(effect->threshold, 1)});
}

// Bloom is a weighted mean of blurs, each twice as wide as the previous one. The widths are fractions of the frame's
// height, so that the look does not depend on the resolution.
static void add_bloom(const struct filter_chain *chain, const struct effect *effect, target_id hdr_color,
                      target_id result) {
    constexpr int max_level_count = 16;
    constexpr float finest_row_count = 90;
    constexpr float texels_per_radius = 1.5F;
    float height = (float)chain->view->options->height;
    float finest = glm_max(log2f(height / finest_row_count), 2);
    float coarsest = glm_max(log2f(effect->radius * height / texels_per_radius), finest);
    int first = (int)finest - 1, last = (int)ceilf(coarsest);
    target_id levels[max_level_count] = {};
    float weights[max_level_count] = {}, weight_sum = 0;
    levels[first] =
        add_downsample_passes(chain, add_outlier_pass(chain, effect, hdr_color), 0, first, effect->threshold, true);
    for (int level = first + 1; level <= last; level++) {
        levels[level] = add_downsample_passes(chain, levels[level - 1], level - 1, level, 0, true);
        weights[level] = glm_clamp_zo((float)level - finest + 1) * glm_clamp_zo(coarsest - (float)level + 1);
        weight_sum += weights[level];
    }
    target_id blurred = levels[last];
    for (int level = last - 1; level >= first; level--) {
        struct draw draw = {.inputs = {[INPUT_VIEW] = levels[level], [INPUT_DOWNSAMPLED] = blurred}};
        struct resample_parameters upsample = {.tap_offset = 0.5F,
                                               .tap_weight = level + 1 == last ? weights[last] / weight_sum : 1,
                                               .view_weight = weights[level] / weight_sum};
        blurred = add_resample_pass(chain, level, draw, 0.5F, upsample);
    }
    add_filter_pass(chain, result, (struct draw){.inputs = {[INPUT_VIEW] = hdr_color, [INPUT_DOWNSAMPLED] = blurred}},
                    (struct filter_parameters){.kind = FILTER_BLOOM_COMPOSITE,
                                               .source_scale = ldexpf(1, -first),
                                               .bloom.strength = effect->strength});
}

// What the images that one depth of field blurs have in common.
struct defocus_state {
    struct filter_parameters filter;
    int level;
    target_id depth, coc, dilated_coc;
};

static struct defocus_state add_coc_passes(const struct filter_chain *chain, const struct effect *effect,
                                           target_id depth) {
    constexpr float max_near_ratio = 2; // of the CoC in front of the focus to the CoC at infinity
    constexpr float max_coc_texels = 8;
    float radius = effect->blur_radius * (float)chain->view->options->height;
    int level = (int)ceilf(log2f(glm_max(max_near_ratio * radius / max_coc_texels, 1)));
    float factor = ldexpf(1, level);
    struct defocus_state state = {.filter = {.kind = FILTER_COC,
                                             .source_scale = 1,
                                             .dof = {.focus_distance = effect->focus_distance,
                                                     .coc_at_infinity = radius / factor,
                                                     .max_coc = max_near_ratio * radius / factor,
                                                     .downsample_factor = factor}},
                                  .level = level,
                                  .depth = depth};
    state.coc = add_filter_pass(chain, add_downsampled_target(chain, FORMAT_LINEAR_DEPTH, level),
                                (struct draw){.inputs[INPUT_VIEW_DEPTH] = depth}, state.filter);
    state.filter.kind = FILTER_DILATE_COC;
    state.dilated_coc = add_filter_pass(chain, add_downsampled_target(chain, FORMAT_LINEAR_DEPTH, level),
                                        (struct draw){.inputs[INPUT_COC] = state.coc}, state.filter);
    return state;
}

// Blurs `source` into `result`, and adds `display_layer` unless that is 0. Returns `result`.
static target_id add_defocus_passes(const struct filter_chain *chain, struct defocus_state state, target_id source,
                                    target_id display_layer, target_id result) {
    target_id downsampled = add_downsample_passes(chain, source, 0, state.level, 0, false);
    state.filter.kind = FILTER_GATHER;
    target_id gathered = add_filter_pass(
        chain, add_downsampled_target(chain, FORMAT_HDR_COLOR, state.level),
        (struct draw){.inputs = {[INPUT_DOWNSAMPLED] = downsampled, [INPUT_COC] = state.coc}}, state.filter);
    target_id smoothed = add_resample_pass(chain, state.level, (struct draw){.inputs[INPUT_DOWNSAMPLED] = gathered}, 1,
                                           (struct resample_parameters){.tap_offset = 0.5F, .tap_weight = 1});
    state.filter.kind = FILTER_DOF_COMPOSITE;
    state.filter.source_scale = 1 / state.filter.dof.downsample_factor;
    struct draw composite = {.inputs = {[INPUT_VIEW] = source,
                                        [INPUT_VIEW_DEPTH] = state.depth,
                                        [INPUT_DOWNSAMPLED] = smoothed,
                                        [INPUT_COC] = state.dilated_coc,
                                        [INPUT_DISPLAY_LAYER] = display_layer}};
    return add_filter_pass(chain, result, composite, state.filter);
}

// As radiance, a saturated display color is huge in one channel and negative in the others, so its blur has another
// hue. What additive-display surfaces add is therefore blurred separately, as display color.
static void add_depth_of_field(const struct filter_chain *chain, const struct effect *effect,
                               struct effect_inputs inputs, target_id result) {
    struct defocus_state state = add_coc_passes(chain, effect, inputs.depth);
    if (!inputs.base_color) {
        add_defocus_passes(chain, state, inputs.hdr_color, 0, result);
        return;
    }
    target_id layer = add_filter_pass(
        chain, add_downsampled_target(chain, FORMAT_HDR_COLOR, 0),
        (struct draw){.inputs = {[INPUT_VIEW] = inputs.hdr_color, [INPUT_DOWNSAMPLED] = inputs.base_color}},
        (struct filter_parameters){.kind = FILTER_DISPLAY_LAYER, .source_scale = 1});
    layer = add_defocus_passes(chain, state, layer, 0, add_downsampled_target(chain, FORMAT_HDR_COLOR, 0));
    add_defocus_passes(chain, state, inputs.base_color, layer, result);
}

void rf_effect_add_passes(struct pass_list *list, const struct view *view, struct effect_inputs inputs,
                          target_id result) {
    const struct effect *effect = &rf_view_get_screen(view)->effect;
    const struct filter_chain chain = {.list = list, .view = view};
    if (effect->kind == EFFECT_BLOOM)
        add_bloom(&chain, effect, inputs.hdr_color, result);
    else
        add_depth_of_field(&chain, effect, inputs, result);
}
