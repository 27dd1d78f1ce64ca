#include "model/fbx_curve.h"

#include <cglm/bezier.h>

#include "image/image.h"

enum key_flag : uint32_t {
    KEY_CONSTANT = 0x2,
    KEY_CUBIC = 0x8,
    KEY_CONSTANT_NEXT = 0x100, // a constant segment takes the next keyframe's value
    KEY_TCB = 0x200,
    KEY_TANGENT_USER = 0x400,
    KEY_CLAMP_PROGRESSIVE = 0x4000,
    KEY_WEIGHTED = 0x1000000, // the start tangent is weighted; the next bit is for the end tangent
};

// A run of keyframes shares its flags and four data words: two slopes, both weights, and velocities.
static void read_key_attributes(struct fbx_keyframe *key, const struct fbx_number_list *arrays, size_t run) {
    constexpr size_t WORD_COUNT = 4;
    constexpr float WEIGHT_SCALE = 9999;
    key->weights = VEC2(1.0F / 3, 1.0F / 3);
    if (run >= arrays[FBX_KEY_FLAGS].count || run >= arrays[FBX_KEY_DATA].count / WORD_COUNT)
        return;
    uint32_t words[WORD_COUNT];
    for (size_t i = 0; i < WORD_COUNT; i++) // the flags replace the unused velocities
        words[i] = (uint32_t)(int64_t)fmax(fmin(i < WORD_COUNT - 1 ? arrays[FBX_KEY_DATA].items[WORD_COUNT * run + i]
                                                                   : arrays[FBX_KEY_FLAGS].items[run],
                                                UINT32_MAX),
                                           INT32_MIN);
    key->flags = words[WORD_COUNT - 1];
    for (int end = 0; end < 2; end++) {
        key->slopes.raw[end] = isfinite(rf_float_from_bits(words[end])) ? rf_float_from_bits(words[end]) : 0;
        if (key->flags & KEY_WEIGHTED << end)
            key->weights.raw[end] = glm_clamp_zo((float)(uint16_t)(words[2] >> 16 * end) / WEIGHT_SCALE);
    }
}

// Returns the slope between the adjacent keyframes, limited with KEY_CLAMP_PROGRESSIVE to prevent overshoot.
static float compute_auto_slope(const struct fbx_curve *curve, size_t index) {
    const struct fbx_keyframe *key = &curve->items[index], *previous = key - (index > 0),
                              *next = key + (index + 1 < curve->count);
    float slope = (float)((next->value - previous->value) / (next->time_seconds - previous->time_seconds));
    if (!(key->flags & KEY_CLAMP_PROGRESSIVE))
        return slope;
    if (!((key->value - previous->value) * (next->value - key->value) > 0))
        return 0;
    double max_slope = 3 * fmin(fabsf(key->value - previous->value) / (key->time_seconds - previous->time_seconds),
                                fabsf(next->value - key->value) / (next->time_seconds - key->time_seconds));
    return copysignf(glm_min(fabsf(slope), (float)max_slope), slope);
}

struct fbx_curve rf_fbx_curve_parse(const struct fbx_object *object) {
    const struct fbx_number_list *arrays = object->arrays, *run_lengths = &arrays[FBX_KEY_RUN_LENGTHS];
    struct fbx_curve curve = {};
    double run_start = 0; // number of keyframes before the current run
    for (size_t i = 0, run = 0; i < MIN(arrays[FBX_KEY_TIMES].count, arrays[FBX_KEY_VALUES].count); i++) {
        struct fbx_keyframe key = {.time_seconds = arrays[FBX_KEY_TIMES].items[i] / FBX_TICKS_PER_SECOND,
                                   .value = (float)arrays[FBX_KEY_VALUES].items[i]};
        for (; run < run_lengths->count && (double)i >= run_start + run_lengths->items[run]; run++)
            run_start += run_lengths->items[run];
        read_key_attributes(&key, arrays, run);
        if (isfinite(key.time_seconds + key.value) &&
            (!curve.count || key.time_seconds > curve.items[curve.count - 1].time_seconds))
            LIST_PUSH(curve, key);
    }
    for (size_t i = 0; curve.count > 1 && i < curve.count; i++) {
        if (!(curve.items[i].flags & KEY_CUBIC) ||
            (curve.items[i].flags & (KEY_TANGENT_USER | KEY_TCB)) == KEY_TANGENT_USER)
            continue;
        curve.items[i].slopes.x = compute_auto_slope(&curve, i);
        if (i)
            curve.items[i - 1].slopes.y = curve.items[i].slopes.x;
    }
    return curve;
}

float rf_fbx_curve_evaluate(const struct fbx_curve *curve, double time_seconds) {
    constexpr int BISECTION_STEPS = 20;
    size_t low = 0, high = curve->count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (curve->items[middle].time_seconds <= time_seconds)
            low = middle;
        else
            high = middle;
    }
    const struct fbx_keyframe *key = &curve->items[low], *next = key + 1;
    if (high == curve->count || time_seconds <= key->time_seconds)
        return key->value;
    if (key->flags & KEY_CONSTANT)
        return key->flags & KEY_CONSTANT_NEXT ? next->value : key->value;
    float duration = (float)(next->time_seconds - key->time_seconds),
          fraction = (float)(time_seconds - key->time_seconds) / duration, bezier_parameter = 0.5F;
    if (!(key->flags & KEY_CUBIC))
        return glm_lerp(key->value, next->value, fraction);
    for (int i = 2; i < BISECTION_STEPS; i++)
        bezier_parameter +=
            ldexpf(glm_bezier(bezier_parameter, 0, key->weights.x, 1 - key->weights.y, 1) < fraction ? 1 : -1, -i);
    return glm_bezier(bezier_parameter, key->value, key->value + key->slopes.x * key->weights.x * duration,
                      next->value - key->slopes.y * key->weights.y * duration, next->value);
}
