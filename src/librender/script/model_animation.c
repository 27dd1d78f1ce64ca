#include "script/model_animation.h"

#include <string.h>

static constexpr size_t MAX_PLAYBACK_COUNT = 1000;
static constexpr char ANIMATION_USAGE[] =
    "a list of 1 to 1000 tables, such as { { clip = \"Idle\" }, { clip = \"Walk\", "
    "start = 2, fade = 0.3 } }";

// Selects the first clip if `name` is nullptr or empty. Returns nullptr for "none", or if the model has no first clip.
static const struct animation_clip *select_clip(struct loader *loader, const struct model *model, const char *file,
                                                const char *name) {
    struct suggestion suggestion = {.unknown_name = name && *name ? name : nullptr};
    struct string_list names = {};
    LIST_FOR_EACH (clip, model->clips)
        rf_string_list_append(&names, clip->name);
    size_t index = suggestion.unknown_name ? rf_string_list_resolve_index(&names, suggestion.unknown_name) : 0;
    rf_string_list_finish(&names);
    const struct animation_clip *selected = index < model->clips.count ? &model->clips.items[index] : nullptr;
    if (selected && (model->animation_error || selected->error))
        rf_loader_raise_error(
            loader, RF_ERROR_UNSUPPORTED_FEATURE, "clip",
            "%s: unsupported animation feature: %s; export as glTF, or render the rest pose with --clip none", file,
            model->animation_error ? model->animation_error : selected->error);
    if (selected || !suggestion.unknown_name || strcasecmp(suggestion.unknown_name, "none") == 0)
        return selected;
    LIST_FOR_EACH (clip, model->clips)
        rf_suggestion_add_candidate(&suggestion, clip->name);
    rf_suggestion_add_candidate(&suggestion, "none");
    rf_loader_raise_error(loader, RF_ERROR_UNKNOWN_NAME, "clip", "%s has no clip '%s'; %s", file, name,
                          rf_suggestion_format_message(&suggestion));
}

// One item of `animation`.
struct playback_options {
    const char *clip_name;
    double start_time, fade_seconds, speed;
    bool is_looping;
};

static void read_clip_name(struct loader *loader, const struct field *field, void *value) {
    lua_pushvalue(loader->lua, -1);
    if (lua_isinteger(loader->lua, -1))
        lua_tostring(loader->lua, -1); // converts the copy
    rf_field_read_string(loader, field, value);
    lua_pop(loader->lua, 1);
}

// A float would move a cut at 0.1 s to just after the frame at that time.
static void read_double(struct loader *loader, const struct field *field, void *value) {
    rf_field_read_number(loader, field, &(float){});
    *(double *)value = lua_tonumber(loader->lua, -1);
}

#define OFFSET(member) offsetof(struct playback_options, member)
static const struct field playback_fields[] = {
    {"clip", read_clip_name, OFFSET(clip_name), .is_constant = true},
    {"start", read_double, OFFSET(start_time), -MAX_ANIMATION_SECONDS, MAX_ANIMATION_SECONDS, .is_constant = true},
    {"fade", read_double, OFFSET(fade_seconds), 0, MAX_ANIMATION_SECONDS, .is_constant = true},
    {"speed", read_double, OFFSET(speed), -1000, 1000, .is_constant = true},
    {"loop", rf_field_read_boolean, OFFSET(is_looping), .is_constant = true},
    {},
};

// Appends the item on top of the stack. By default it starts when the previous item has played once.
static void read_playback(struct loader *loader, struct model_instance *instance, const char *file) {
    size_t index = instance->playbacks.count;
    const struct playback *previous = index ? &instance->playbacks.items[index - 1] : nullptr;
    struct playback_options options = {.start_time =
                                           previous ? previous->start_time + rf_playback_get_duration(previous) : 0,
                                       .speed = 1,
                                       .is_looping = true};
    if (!lua_istable(loader->lua, -1))
        rf_field_raise_value_error(loader, &(struct field){.name = "animation"}, ANIMATION_USAGE);
    rf_field_read_table(loader, &(struct field_set){.fields = playback_fields, .values = &options}, 1, false, 0);
    if (!options.clip_name || !*options.clip_name)
        rf_loader_raise_error(loader, RF_ERROR_MISSING_VALUE, "animation", "item %zu of 'animation' needs a 'clip'",
                              index + 1);
    if (previous && options.start_time <= previous->start_time)
        rf_loader_raise_error(loader, RF_ERROR_OUT_OF_RANGE, "animation",
                              "item %zu of 'animation' starts at %g s, and item %zu at %g s; 'start' must increase",
                              index + 1, options.start_time, index, previous->start_time);
    const struct animation_clip *clip = select_clip(loader, instance->model, file, options.clip_name);
    LIST_PUSH(instance->playbacks, (struct playback){.clip = clip,
                                                     .start_time = options.start_time,
                                                     .fade_seconds = options.fade_seconds,
                                                     .speed = options.speed,
                                                     .is_looping = options.is_looping});
}

static void read_sequence(struct loader *loader, struct model_instance *instance, const char *file) {
    size_t count = rf_field_check_list_length(loader, &(struct field){.name = "animation"}, 1, MAX_PLAYBACK_COUNT,
                                              ANIMATION_USAGE);
    rf_field_read_table(loader, nullptr, 0, true, 0); // rejects a field that is outside the items
    for (size_t i = 1; i <= count; i++, lua_pop(loader->lua, 1)) {
        lua_rawgeti(loader->lua, -1, (lua_Integer)i);
        read_playback(loader, instance, file);
    }
}

void rf_model_animation_read_playbacks(struct loader *loader, struct model_instance *instance, const char *file,
                                       const char *clip_name) {
    if (lua_getfield(loader->lua, -1, "animation") == LUA_TNIL) {
        const struct animation_clip *clip = select_clip(loader, instance->model, file, clip_name);
        if (clip)
            LIST_PUSH(instance->playbacks, (struct playback){.clip = clip, .speed = 1, .is_looping = true});
    } else if (clip_name) {
        rf_loader_raise_error(loader, RF_ERROR_CONFLICTING_OPTIONS, "animation",
                              "a model has both 'clip' and 'animation'; move clip = '%s' into 'animation'", clip_name);
    } else {
        read_sequence(loader, instance, file);
    }
    lua_pop(loader->lua, 1);
}
