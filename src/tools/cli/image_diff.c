// image-diff: compares two images, two videos, or two directories of them.
#include "cli/result_output.h"
#include "process/exit_status.h"
#include "report/pairs.h"

static const struct flag pair_flags[] = {
    {"out", "PATH", "difference images of failures; with --flip, heat maps", FLAG_STRING,
     offsetof(struct pairs_request, output_path)},
    {"update", nullptr, "copies the new and failing images to EXPECTED; deletes nothing", FLAG_SWITCH,
     offsetof(struct pairs_request, update_expected)},
    {"accept", "CHECKSUM:NAME", "copies one file to EXPECTED, as a report's command does; repeatable", FLAG_CUSTOM,
     offsetof(struct pairs_request, accepted_files), .parse = rf_flags_parse_list, .is_repeatable = true},
    {"jobs", "N", "pairs compared in parallel (the usable cores)", FLAG_INTEGER,
     offsetof(struct pairs_request, worker_count), 1, 1024},
    {},
};

static bool compare_operands(struct pairs_request *request, const struct string_list *operands, struct results *results,
                             struct rf_error *error) {
    if (operands->count != 2)
        return FAIL(error, RF_ERROR_INVALID_ARGUMENT,
                    "expected two images or two directories, but got %zu operands; see --help", operands->count);
    request->expected_path = operands->items[0];
    request->actual_path = operands->items[1];
    if (!rf_rule_settings_resolve(&request->rules, error))
        return false;
    return rf_pairs_compare_images(request, results, error);
}

static int run_tool(char **argv) {
    struct command command = {
        .name = "image-diff",
        .usage =
            "[FLAG]... EXPECTED ACTUAL\nCompares two images, two videos, or two directories of them, and reports "
            "how they differ.\nIt reads PNG, JPEG, WebP, AVIF, TIFF, BMP, TGA, PPM, PGM, PFM, Radiance HDR and EXR.\n",
        .examples = "  image-diff expected.png actual.png --out diff.png\n"
                    "  image-diff golden/ frames/ --report report/ --junit results.xml\n"
                    "  image-diff expected.mp4 actual.mp4 --report report/\n"
                    "  image-diff cpu.png gpu.png --profile cross-driver --flip\n"
                    "\nExit status:\n  0 all match, 1 some differ, 2 invalid usage or input, 3 system error\n"};
    struct pairs_request request = {.rules = rf_rule_settings_get_defaults(), .on_progress = rf_command_print_progress};
    struct output_options outputs = {};
    const struct flag_group groups[] = {{.title = "Comparing", .flags = rf_rule_flag_table, .values = &request.rules},
                                        {.title = "Limits, which override the profile's; 0 allows no difference at all",
                                         .flags = rf_limit_flag_table,
                                         .values = &request.rules},
                                        {.title = "Output", .flags = pair_flags, .values = &request},
                                        {.flags = rf_output_flags, .values = &outputs},
                                        {.flags = rf_command_flags, .values = &command},
                                        {}};
    struct string_list operands = {};
    rf_command_parse_arguments(&command, groups, argv, &operands, nullptr);
    request.report_directory = outputs.report_directory;
    struct results results;
    struct rf_error error;
    rf_results_init(&results, command.name);
    int status = compare_operands(&request, &operands, &results, &error)
                     ? rf_result_output_write(&command, &outputs, &results, EXIT_STATUS_BAD_INPUT)
                     : rf_command_report_error(&command, &error);
    rf_results_finish(&results);
    rf_rule_settings_finish(&request.rules);
    rf_string_list_finish(&request.accepted_files);
    rf_string_list_finish(&operands);
    return status;
}

int main(int, char **argv) {
    return rf_command_run_main("image-diff", run_tool, argv);
}
