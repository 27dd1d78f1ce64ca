// The flags that describe a shot, and their conversion to struct shot_options. render-frames parses them from its
// command line, and render-test from its cases. Strings are borrowed from the parsed argv.
#pragma once

#include "options/flags.h"
#include "shot/shot.h"

constexpr size_t MAX_PASS_COUNT = AOV_NAN + 1;
// Indexed by enum aov, and terminated by nullptr.
extern const char *const rf_pass_names[];

struct pass_selection {
    enum aov items[MAX_PASS_COUNT];
    size_t count; // 0 for options.pass alone
};

struct shot_arguments {
    struct shot_options options;
    struct pass_selection passes; // the first is options.pass
    bool allows_several_passes;
    // Converted to typed options by rf_shot_arguments_load_shot. A manifest stores the text verbatim.
    const char *eye, *target, *background, *mouse;
    // Passed on as parameters of the studio scene, or of any other scene that declares them and defines their types.
    const char *up_axis, *clip, *environment, *look, *variant, *lights;
    // Typed options with --model, and otherwise passed on in the same way.
    const char *fit, *padding, *ground_shadow;
    const struct flag_group *command_flags; // all flags of the command, for suggestions; by default the shot flags
};

extern const struct flag rf_shot_flags[], rf_shot_time_flags[], rf_shot_model_flags[], rf_shot_shader_flags[],
    rf_shot_check_flags[];

// The flag groups that fill the struct shot_arguments at `arguments`.
// clang-format off
#define SHOT_FLAG_GROUPS(arguments)                                                                                    \
    {.title = "Image", .flags = rf_shot_flags, .values = (arguments)},                                                 \
    {.title = "Time", .flags = rf_shot_time_flags, .values = (arguments)},                                             \
    {.title = "Models and turntables", .flags = rf_shot_model_flags, .values = (arguments)},                           \
    {.title = "Image shaders", .flags = rf_shot_shader_flags, .values = (arguments)},                                  \
    {.title = "Checks", .flags = rf_shot_check_flags, .values = (arguments)}
// clang-format on

// Returns true if one of SHOT_FLAG_GROUPS has the flag `name`, which is written without dashes.
bool rf_shot_flags_contain(const char *name);

struct shot_arguments rf_shot_arguments_get_defaults(void);
void rf_shot_arguments_finish(struct shot_arguments *arguments);
// Completes arguments->options and initializes `shot`, under the same rules as rf_shot_init. Fails on an unknown flag
// that is not a parameter of the scene.
[[nodiscard]] bool rf_shot_arguments_load_shot(struct shot_arguments *arguments, struct shot *shot,
                                               struct watchdog *watchdog, struct rf_error *error);
