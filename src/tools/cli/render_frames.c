// The render-frames command: parses the flags, and runs one job or query in a child process.
#include <stdio.h>
#include <string.h>

#include "base/system.h"
#include "batch/batch.h"
#include "capture/capture_job.h"
#include "cli/command.h"
#include "cli/watch.h"
#include "options/device.h"
#include "process/exit_status.h"
#include "process/worker_pool.h"
#include "script/scene_file.h"
#include "sequence/contact_sheet.h"
#include "sequence/description.h"
#include "sequence/job.h"
#include "sequence/transcoder.h"
#include "sequence/visibility.h"

struct cli_options {
    struct shot_arguments shot;
    struct job_options job;
    const char *encode_directory;
    struct string_list model_patterns;
    struct input_event_list input;
    bool capture, list_scenes, describe, print_source, list_devices, watch_inputs;
};

#define OPTION(member) offsetof(struct cli_options, member)
static const struct flag output_flags[] = {
    {"out", "PATH", "a directory, .png, .jpg, .webp, .exr, .mp4, .webm, .mov, .gif, or - for PPM (frames)", FLAG_STRING,
     OPTION(job.output_path)},
    {"models", "DIR|GLOB",
     "renders each model to --out, with {name} replaced (" DEFAULT_BATCH_OUTPUT "); may be repeated", FLAG_CUSTOM,
     OPTION(model_patterns), .parse = rf_flags_parse_list, .is_repeatable = true},
    {"format", "png|exr", "the format of a directory's frames; exr is linear (png)", FLAG_CHOICE, OPTION(job.format),
     .choices = (const char *const[]){"png", "exr", nullptr}},
    {"quality", "N", "video, JPEG and WebP quality, from 1 to 100 (80, 92 and 90)", FLAG_INTEGER, OPTION(job.quality),
     1, 100},
    {"trace", "FILE", "JSON Lines: the camera and the named objects in each frame", FLAG_STRING,
     OPTION(job.trace_path)},
    {"encode", "DIR", "encodes a complete directory of frames as a video", FLAG_STRING, OPTION(encode_directory)},
    {"jobs", "N", "the number of worker processes (the usable cores)", FLAG_INTEGER, OPTION(job.worker_count), 1, 1024},
    {"shard", "K/N", "renders shard K of N, into a directory that the shards may share", FLAG_CUSTOM, OPTION(job.shard),
     .parse = rf_flags_parse_shard},
    {"resume", nullptr, "keeps the completed frames of the same job, or the unchanged --models", FLAG_SWITCH,
     OPTION(job.resume)},
    {"sheet", "N", "a contact sheet of N evenly spaced frames, with their times (sheet.png)", FLAG_INTEGER,
     OPTION(job.sheet_frame_count), 1, MAX_SHEET_FRAMES},
    {"atlas", "COLUMNS", "a sprite sheet of all frames, with alpha, and its JSON index (atlas.png)", FLAG_INTEGER,
     OPTION(job.atlas_column_count), 1, MAX_IMAGE_DIMENSION},
    {"watch", nullptr, "renders again whenever an input file changes", FLAG_SWITCH, OPTION(watch_inputs)},
    DEVICE_FLAG(OPTION(job.device_index)),
    {},
};

static const struct flag capture_flags[] = {
    {"capture", nullptr, "takes the frames from the OpenGL or Vulkan program that follows --", FLAG_SWITCH,
     OPTION(capture)},
    {"input", "FRAME:EVENT=VALUE", "key_down, key_up or key=NAME, mouse_move or click=X,Y; may be repeated",
     FLAG_CUSTOM, OPTION(input), .parse = rf_input_event_parse_flag, .is_repeatable = true},
    {},
};

static const struct flag query_flags[] = {
    {"list", nullptr, "lists the built-in scenes", FLAG_SWITCH, OPTION(list_scenes)},
    {"describe", nullptr, "lists the parameters, the paths, and each object's bounds and pixel count", FLAG_SWITCH,
     OPTION(describe)},
    {"source", nullptr, "prints a built-in scene's source, as a template", FLAG_SWITCH, OPTION(print_source)},
    {"info", nullptr, "lists the EGL devices and their drivers", FLAG_SWITCH, OPTION(list_devices)},
    {},
};

static void list_scenes(struct byte_buffer *text) {
    [[gnu::cleanup(rf_string_list_finish)]] struct string_list names = {};
    rf_scene_file_list_builtins(&names);
    LIST_FOR_EACH (name, names) {
        const char *source = rf_scene_file_get_builtin_source(*name);
        const char *summary = source ? source + strlen("-- ") : ""; // the comment on the first line
        rf_string_append_format(text, "%-10s %.*s\n", *name, (int)strcspn(summary, "\n"), summary);
    }
}

static bool append_builtin_source(const char *name, struct byte_buffer *text, struct rf_error *error) {
    const char *source = rf_scene_file_get_builtin_source(name);
    if (!source)
        return FAIL(error, RF_ERROR_UNKNOWN_NAME, "--source: %s is not a built-in scene; --list prints their names",
                    name);
    rf_string_append_format(text, "%s", source);
    return true;
}

static void print_warnings(const struct string_list *warnings) {
    LIST_FOR_EACH (warning, *warnings)
        fprintf(stderr, "render-frames: warning: %s\n", *warning);
}

static void *preload_driver(void *device_index) {
    rf_device_preload_driver(*(const int *)device_index);
    return nullptr;
}

static bool load_shot_and_driver(struct cli_options *options, struct shot *shot, struct watchdog *watchdog,
                                 struct rf_error *error) {
    pthread_t thread;
    bool has_thread = rf_system_start_thread(&thread, preload_driver, &options->job.device_index);
    bool ok = rf_shot_arguments_load_shot(&options->shot, shot, watchdog, error);
    if (has_thread)
        pthread_join(thread, nullptr);
    return ok;
}

static bool run_shot(struct cli_options *options, struct watchdog *watchdog, struct byte_buffer *text,
                     struct rf_error *error) {
    enum output_kind output_kind = OUTPUT_DIRECTORY;
    [[gnu::cleanup(rf_shot_finish)]] struct shot shot = {};
    options->shot.options.describe_only = options->describe;
    options->shot.options.on_buffer_progress = rf_command_print_buffer_progress;
    if (!rf_output_select_kind(&options->job, &options->shot.options, &output_kind, error))
        return false;
    if (!load_shot_and_driver(options, &shot, watchdog, error))
        return false;
    if (!options->describe)
        return rf_job_render_frames(&shot, &options->shot, &options->job, output_kind, error);
    print_warnings(&shot.scene->warnings);
    rf_shot_describe_scene(&shot, &options->shot, text);
    return rf_visibility_describe_objects(&shot, options->job.device_index, watchdog, text, error);
}

// Runs in a child process, so that a crash in an importer or a driver still produces an error message.
static bool run_command_task(void *context, size_t, struct watchdog *watchdog, struct byte_buffer *text,
                             struct rf_error *error) {
    struct cli_options *options = context;
    const struct shot_options *shot = &options->shot.options;
    if (options->list_scenes) {
        list_scenes(text);
        return true;
    }
    if (options->print_source)
        return append_builtin_source(shot->scene ? shot->scene : DEFAULT_SCENE, text, error);
    if (options->list_devices)
        return rf_device_describe_all(text, error);
    if (options->encode_directory)
        return rf_transcoder_encode_directory(options->encode_directory, &options->job, shot->frame_rate, error);
    return run_shot(options, watchdog, text, error);
}

static bool run_once(struct cli_options *options, struct rf_error *error) {
    struct byte_buffer text = {};
    if (!rf_pool_run_single_task(run_command_task, options, &text, error))
        return false;
    return rf_command_write_stdout(&text, error);
}

// Returns the first argument before "--" that is a flag and is in `names`, or is not in it if `is_listed` is false.
static const char *find_flag(char *const *arguments, const char *const *names, bool is_listed) {
    for (; *arguments && strcmp(*arguments, "--") != 0; arguments++) {
        char name[64];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(*arguments, "="), *arguments);
        if (strncmp(name, "--", 2) == 0 && (rf_string_find_choice(name, names) >= 0) == is_listed)
            return *arguments;
    }
    return nullptr;
}

// --encode and --capture render nothing, so they would silently ignore most flags.
static bool check_allowed_flags(char *const *arguments, const char *const *allowed_flags, const char *explanation,
                                struct rf_error *error) {
    const char *flag = find_flag(arguments, allowed_flags, false);
    if (flag)
        return FAIL(error, RF_ERROR_CONFLICTING_OPTIONS, "%.*s cannot be used with %s, which takes %s",
                    (int)strcspn(flag, "="), flag, allowed_flags[0], explanation);
    return true;
}

static bool run_capture(struct cli_options *options, char *const *arguments, struct string_list *operands,
                        struct rf_error *error) {
    static const char *const allowed_flags[] = {"--capture", "--out",   "--format",     "--quality", "--sheet",
                                                "--start",   "--fps",   "--duration",   "--frames",  "--size",
                                                "--seed",    "--input", "--time-limit", nullptr};
    if (!check_allowed_flags(arguments, allowed_flags,
                             "--out, --format, --quality, --sheet, --start, --fps, --duration, --frames, --size, "
                             "--seed, --input and --time-limit; the program and its arguments follow --",
                             error))
        return false;
    if (!operands->count)
        return FAIL(error, RF_ERROR_MISSING_VALUE, "--capture needs a program, as in: --capture --frames 60 -- ./game");
    struct capture_job_desc job = {.argv = rf_string_list_get_argv(operands),
                                   .input = options->input,
                                   .shot = &options->shot.options,
                                   .has_size = find_flag(arguments, (const char *const[]){"--size", nullptr}, true),
                                   .options = &options->job};
    if (!rf_output_select_kind(&options->job, &options->shot.options, &job.output_kind, error))
        return false;
    return rf_capture_job_run(&job, error);
}

// `operands` are further patterns, as a shell leaves them when it expands a glob.
static bool run_batch(struct cli_options *options, char *const *arguments, const struct string_list *operands,
                      struct rf_error *error) {
    static const char *const excluded_flags[] = {"--model",  "--scene",    "--trace",   "--shard", "--watch",
                                                 "--encode", "--input",    "--capture", "--list",  "--info",
                                                 "--source", "--describe", nullptr};
    const char *flag = find_flag(arguments, excluded_flags, true);
    if (flag)
        return FAIL(error, RF_ERROR_CONFLICTING_OPTIONS, "%.*s cannot be used with --models; %s",
                    (int)strcspn(flag, "="), flag,
                    options->shot.options.scene ? "set a scene's parameter of that name with --set models=VALUE"
                                                : "remove it, or render one model with --model");
    LIST_FOR_EACH (operand, *operands)
        rf_string_list_append(&options->model_patterns, *operand);
    struct batch_desc batch = {.patterns = &options->model_patterns,
                               .arguments = &options->shot,
                               .options = options->job,
                               .argv = arguments,
                               .log = stderr};
    if (!batch.options.output_path)
        batch.options.output_path = DEFAULT_BATCH_OUTPUT;
    return rf_batch_render_models(&batch, error);
}

static bool run_command(const struct command *command, struct cli_options *options, char *const *argv,
                        struct string_list *operands, struct rf_error *error) {
    static const char *const encode_flags[] = {"--encode", "--out", "--quality", "--fps", "--jobs", nullptr};
    if (options->model_patterns.count)
        return run_batch(options, argv + 1, operands, error);
    if (!rf_output_set_default_path(&options->job, error))
        return false;
    if (options->capture)
        return run_capture(options, argv + 1, operands, error);
    if (options->input.count)
        return FAIL(error, RF_ERROR_CONFLICTING_OPTIONS,
                    "--input needs --capture; set a scene's parameter of that name with --set input=VALUE");
    if (operands->count)
        return FAIL(error, RF_ERROR_INVALID_ARGUMENT,
                    "unexpected '%s': write --scene, --model or --out before a name; see --help", operands->items[0]);
    if (options->encode_directory && !check_allowed_flags(argv + 1, encode_flags, "--out, --quality and --fps", error))
        return false;
    options->shot.allows_several_passes = true;
    if (!options->watch_inputs)
        return run_once(options, error);
    return rf_watch_run_loop(&(struct watch_desc){.command = command,
                                                  .arguments = &options->shot,
                                                  .options = &options->job,
                                                  .describes = options->describe,
                                                  .run_task = run_command_task,
                                                  .context = options},
                             error);
}

static int run_tool(char **argv) {
    struct command command = {.name = "render-frames",
                              .usage = "[FLAG]...\nRenders a scene, a model or a shader to PNG frames, a still or a "
                                       "video, with no GPU or display.\n",
                              .examples =
                                  "  render-frames --scene portal --swirl 1.5\n"
                                  "  render-frames --scene time-stop --refraction 2 --out stop.mp4\n"
                                  "  render-frames --model chair.glb --out chair.mp4\n"
                                  "  render-frames --models assets --size 512x512 --out 'thumbnails/{name}.png'\n"
                                  "  render-frames --scene my-door.lua --start 2.5 --out still.png\n"
                                  "  render-frames --capture --frames 300 --out demo.mp4 -- ./game --level 2\n"
                                  "\nExit status:\n  0 success, 2 invalid usage or input, 3 system failure\n",
                              .allows_repeated_flags = true};
    struct cli_options options = {.shot = rf_shot_arguments_get_defaults(),
                                  .job = {.device_index = DEVICE_SOFTWARE,
                                          .on_warnings = print_warnings,
                                          .on_progress = rf_command_print_progress}};
    const struct flag_group groups[] = {SHOT_FLAG_GROUPS(&options.shot),
                                        {.title = "Output", .flags = output_flags, .values = &options},
                                        {.title = "Capturing a program", .flags = capture_flags, .values = &options},
                                        {.title = "Queries", .flags = query_flags, .values = &options},
                                        {.flags = rf_command_flags, .values = &command},
                                        {}};
    [[gnu::cleanup(rf_string_list_finish)]] struct string_list operands = {};
    struct rf_error error;
    options.shot.command_flags = groups;
    rf_command_parse_arguments(&command, groups, argv, &operands, &options.shot.options.settings);
    bool ok = run_command(&command, &options, argv, &operands, &error);
    rf_shot_arguments_finish(&options.shot);
    LIST_FREE(options.input);
    rf_string_list_finish(&options.model_patterns);
    return ok ? EXIT_STATUS_OK : rf_command_report_error(&command, &error);
}

int main(int, char **argv) {
    return rf_command_run_main("render-frames", run_tool, argv);
}
