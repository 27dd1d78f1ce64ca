// render-test: runs, lists, audits or updates a Lua suite.
#include <string.h>

#include "base/cleanup.h"
#include "cli/result_output.h"
#include "options/device.h"
#include "process/exit_status.h"
#include "suite/accept.h"
#include "suite/audit.h"
#include "suite/suite.h"

// `git bisect run` skips a commit that gives this status.
static constexpr int EXIT_STATUS_BUILD_FAILED = 125;

struct cli_options {
    struct suite_request suite;
    const struct command *command;
    struct output_options outputs;
    struct accept_request accept;
    bool list_cases, audit;
};

static bool parse_profile(const char *text, void *profile, struct rf_error *error) {
    struct rule_settings rules = rf_rule_settings_get_defaults();
    *(const char **)profile = text;
    return rf_flag_parse_value(rf_rule_flag_table, &rules, text, error);
}

static bool parse_platform(const char *text, void *platform, struct rf_error *error) {
    constexpr size_t MAX_NAME_BYTES = 100;
    *(const char **)platform = text;
    if (!*text || strchr(text, '/') || strlen(text) > MAX_NAME_BYTES)
        return FAIL(error, RF_ERROR_INVALID_ARGUMENT,
                    "expected a name of 1 to %zu bytes without '/', such as macos-arm64", MAX_NAME_BYTES);
    return true;
}

static bool parse_setting(const char *text, void *settings, struct rf_error *error) {
    if (*text == '=' || !strchr(text, '='))
        return FAIL(error, RF_ERROR_INVALID_ARGUMENT, "expected NAME=VALUE");
    return rf_flags_parse_list(text, settings, error);
}

#define OPTION_OFFSET(member) offsetof(struct cli_options, member)
static const struct flag run_flags[] = {
    {"filter", "TEXT", "runs the cases whose names contain this text; may be repeated", FLAG_CUSTOM,
     OPTION_OFFSET(suite.filters), .parse = rf_flags_parse_list, .is_repeatable = true},
    {"case", "NAME", "runs the case of exactly this name; may be repeated", FLAG_CUSTOM,
     OPTION_OFFSET(suite.case_names), .parse = rf_flags_parse_list, .is_repeatable = true},
    {"tag", "NAME", "runs only the cases with this tag; may be repeated", FLAG_CUSTOM, OPTION_OFFSET(suite.tags),
     .parse = rf_flags_parse_list, .is_repeatable = true},
    {"set", "NAME=VALUE", "sets a param() of the suite; may be repeated", FLAG_CUSTOM, OPTION_OFFSET(suite.settings),
     .parse = parse_setting, .is_repeatable = true},
    {"allow-commands", nullptr, "lets the suite run the programs that its cases name", FLAG_SWITCH,
     OPTION_OFFSET(suite.allows_commands)},
    {"list", nullptr, "lists the cases", FLAG_SWITCH, OPTION_OFFSET(list_cases)},
    {"jobs", "N", "cases run in parallel (the usable cores)", FLAG_INTEGER, OPTION_OFFSET(suite.job_count), 1, 1024},
    {"shard", "K/N", "runs part K of N", FLAG_CUSTOM, OPTION_OFFSET(suite.shard), .parse = rf_flags_parse_shard},
    DEVICE_FLAG(OPTION_OFFSET(suite.device_index)),
    {"profile", "NAME", "exact, default or cross-driver, for cases that set none", FLAG_CUSTOM,
     OPTION_OFFSET(suite.profile), .parse = parse_profile},
    {"time-limit", "SECONDS", "for one script call, and for one frame or command (10 and 60)", FLAG_NUMBER,
     OPTION_OFFSET(suite.timeout_seconds), 0.01, 1e6},
    {"audit", nullptr, "lists the mutations of the scenes that no test detects", FLAG_SWITCH, OPTION_OFFSET(audit)},
    {},
};

static const struct flag golden_flags[] = {
    {"platform", "NAME", "prefers this platform's goldens, and writes only those that differ", FLAG_CUSTOM,
     OPTION_OFFSET(suite.platform), .parse = parse_platform},
    {"against", "REVISION", "compares with the images of this Git revision, not with goldens", FLAG_STRING,
     OPTION_OFFSET(suite.revision)},
    {"update", nullptr, "writes the goldens that are missing or fail", FLAG_SWITCH, OPTION_OFFSET(suite.update)},
    {"accept", "DIR", "writes them from a report's images, without rendering; may be repeated", FLAG_CUSTOM,
     OPTION_OFFSET(accept.report_directories), .parse = rf_flags_parse_list, .is_repeatable = true},
    {"golden", "FILE", "accepts only the golden of this name; may be repeated", FLAG_CUSTOM,
     OPTION_OFFSET(accept.golden_names), .parse = rf_flags_parse_list, .is_repeatable = true},
    {"prune", nullptr, "deletes this suite's goldens that no case names", FLAG_SWITCH, OPTION_OFFSET(suite.prune)},
    {},
};

static bool check_options(const struct cli_options *options, const struct string_list *operands,
                          struct rf_error *error) {
    bool accepts = options->accept.report_directories.count > 0;
    if (operands->count > 1)
        return FAIL(error, RF_ERROR_INVALID_ARGUMENT, "expected one suite, but got %zu; see --help", operands->count);
    if (options->accept.golden_names.count && !accepts)
        return FAIL(error, RF_ERROR_MISSING_VALUE, "--golden requires --accept");
    if (options->list_cases + options->audit + accepts + (options->suite.update || options->suite.prune) > 1)
        return FAIL(error, RF_ERROR_CONFLICTING_OPTIONS,
                    "--list, --audit, --accept and --update or --prune exclude each other; give only one");
    const struct suite_request *suite = &options->suite;
    if (suite->revision && (options->audit || accepts || suite->update || suite->prune || suite->platform))
        return FAIL(error, RF_ERROR_CONFLICTING_OPTIONS,
                    "--against uses no stored goldens; omit --update, --prune, --accept, --platform and --audit");
    return true;
}

static bool run_tests(const struct cli_options *options, int *status, struct rf_error *error) {
    [[gnu::cleanup(rf_results_finish)]] struct results results;
    rf_results_init(&results, options->command->name);
    bool has_build_failed = false;
    struct suite_request request = options->suite;
    request.has_build_failed = &has_build_failed;
    if ((options->audit ? rf_suite_run_audit : rf_suite_run)(&request, &results, error)) {
        *status = rf_result_output_write(options->command, &options->outputs, &results, EXIT_STATUS_SYSTEM);
        return true;
    }
    if (!has_build_failed)
        return false;
    (void)rf_command_report_error(options->command, error);
    *status = EXIT_STATUS_BUILD_FAILED;
    return true;
}

static bool list_or_accept(const struct cli_options *options, struct rf_error *error) {
    struct byte_buffer text = {};
    if (options->list_cases ? rf_suite_list_cases(&options->suite, &text, error)
                            : rf_suite_accept_goldens(&options->suite, &options->accept, &text, error))
        return rf_command_write_stdout(&text, error);
    LIST_FREE(text);
    return false;
}

// Runs in a child process, so that a suite that hangs in a C function still ends with a message. `message` receives the
// exit status as one byte.
static bool run_suite_task(void *context, size_t, struct watchdog *watchdog, struct byte_buffer *message,
                           struct rf_error *error) {
    struct cli_options *options = context;
    options->suite.watchdog = watchdog;
    int status = EXIT_STATUS_OK;
    bool runs_tests = !options->list_cases && !options->accept.report_directories.count;
    if (!(runs_tests ? run_tests(options, &status, error) : list_or_accept(options, error)))
        return false;
    rf_byte_buffer_append(message, &(uint8_t){(uint8_t)status}, 1);
    return true;
}

static int run_suite(struct cli_options *options, const struct string_list *operands) {
    struct rf_error error;
    if (!check_options(options, operands, &error))
        return rf_command_report_error(options->command, &error);
    options->suite.path = operands->count ? operands->items[0] : "golden/suite.lua";
    options->suite.report_directory = options->outputs.report_directory;
    AUTO_BUFFER struct byte_buffer message = {};
    if (!rf_pool_run_single_task(run_suite_task, options, &message, &error))
        return rf_command_report_error(options->command, &error);
    return message.items[0];
}

static int run_tool(char **argv) {
    struct command command = {
        .name = "render-test",
        .usage = "[FLAG]... [SUITE]\nRuns a Lua suite of golden images and properties (golden/suite.lua).\n",
        .examples = "  render-test my/suite.lua --update\n"
                    "  render-test my/suite.lua --filter portal --report report/ --junit results.xml\n"
                    "  render-test my/suite.lua --accept report/\n"
                    "\nExit status:\n  0 all pass, 1 a test failed, 2 invalid usage or input, 3 system error,\n  125 a "
                    "build command failed\n"};
    struct cli_options options = {
        .suite = {.device_index = DEVICE_SOFTWARE, .report_progress = rf_command_print_progress}, .command = &command};
    const struct flag_group groups[] = {{.title = "Running", .flags = run_flags, .values = &options},
                                        {.title = "Goldens", .flags = golden_flags, .values = &options},
                                        {.title = "Output", .flags = rf_output_flags, .values = &options.outputs},
                                        {.flags = rf_command_flags, .values = &command},
                                        {}};
    struct string_list operands = {};
    rf_command_parse_arguments(&command, groups, argv, &operands, nullptr);
    int status = run_suite(&options, &operands);
    struct string_list *lists[] = {&operands,
                                   &options.suite.filters,
                                   &options.suite.case_names,
                                   &options.suite.tags,
                                   &options.suite.settings,
                                   &options.accept.report_directories,
                                   &options.accept.golden_names};
    for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
        rf_string_list_finish(lists[i]);
    return status;
}

int main(int, char **argv) {
    return rf_command_run_main("render-test", run_tool, argv);
}
