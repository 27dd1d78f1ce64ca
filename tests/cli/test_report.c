// The report files and the HTML page, checked with xmllint and a browser.
#include "support.h"

#define MARKUP_NAME "<img src=x onerror=\"document.title=1\"> & <!--<script> 'é"

static void create_report(void) {
    run_command("r='render-frames --size 96x54 --frames 3'; $r --out a && $r --swirl 2 --out b && cp a/00000.png b");
    write_image("a/" MARKUP_NAME ".png", create_test_image(8, 8, 3));
    expect_command(1, "", "image-diff a b --flip --report report --junit results.xml --json > results.json");
}

TEST(names_are_escaped_in_xml_and_json) {
    create_report();
    expect_command(0, MARKUP_NAME, "xmllint --xpath 'string(//testcase[4]/@name)' results.xml");
    run_command("test $(xmllint --xpath 'count(//failure)' report/junit.xml) = 3");
    json_t *results = read_json("results.json");
    assert_string_equal(rf_json_get_string_member(json_array_get(json_object_get(results, "pairs"), 3), "name"),
                        MARKUP_NAME ".png");
    json_decref(results);
    run_command("! grep '<img' report/summary.md && image-diff a a --report report && test -z \"$(ls report/images)\"");
}

// Returns a test image whose top half is gray at `level`.
static struct image create_half_gray_image(int level) {
    struct image image = create_test_image(16, 16, 3);
    memset(image.pixels, level, (size_t)16 * 8 * 3);
    return image;
}

static void write_image_pair(const char *name, struct image image, size_t changed_byte) {
    for (const char *side = "xy"; *side; side++) {
        char *path = rf_string_format("%c/%s", *side, name);
        struct image copy;
        rf_image_copy(&copy, &image);
        if (*side == 'y')
            copy.pixels[changed_byte]++;
        write_image(path, copy);
        free(path);
    }
    rf_image_finish(&image);
}

// The embedded samples are removed, so the page loads them from images/, as it does past its size limit.
static void create_values_report(void) {
    for (const char *side = "xy"; *side; side++) {
        char path[32];
        snprintf(path, sizeof path, "%c/0-unavailable.png", *side);
        write_image(path, create_half_gray_image(*side));
    }
    write_image_pair("1.png",
                     (struct image){.width = 1,
                                    .height = 2,
                                    .channel_count = 4,
                                    .pixels = rf_memory_duplicate((uint8_t[]){0, 0, 0, 0, 200, 100, 50, 10}, 8, 1)},
                     4);
    write_image_pair("2.png",
                     (struct image){.width = 1,
                                    .height = 1,
                                    .channel_count = 3,
                                    .type = RF_SAMPLE_U16,
                                    .pixels_u16 = rf_memory_duplicate((uint16_t[]){1000, 2, 65535}, 3, 2)},
                     0);
    run_command("printf 'Pf 1 1 1\\n\\101\\110\\0\\0' > x/3.pfm; printf 'Pf 1 1 1\\n\\075\\314\\314\\315' > y/3.pfm");
    write_text("x/4.pgm", "P2 1 1 1023 1000\n");
    write_text("y/4.pgm", "P2 1 1 1023 3\n");
    copy_input("formats/two-parts-a.exr", "x/5.exr");
    copy_input("formats/two-parts-b.exr", "y/5.exr");
    run_command("! image-diff x y --profile exact --report values && rm values/images/0-actual.png.js && "
                "sed -i \"s/receiveSamples('images.*//\" values/index.html");
}

// The last 200 of 240 frames run one frame ahead.
static void create_frames_report(void) {
    for (int frame = 0; frame < 240; frame++)
        for (int side = 0; side < 2; side++) {
            char path[32];
            snprintf(path, sizeof path, "%s/%05d.png", side ? "new" : "old", frame);
            int time = frame + (side && frame >= 40);
            write_image(path, create_half_gray_image(time * 37 % 256));
        }
    expect_command(1, "", "image-diff old new --report frames");
}

// The tests in tests/page operate these reports.
TEST(page_works_in_browser) {
    require_browser();
    if (system("test -d \"$SOURCE/node_modules/puppeteer-core\"") != 0) {
        print_message("Skipped: the npm packages are missing; run scripts/setup browser.\n");
        skip();
    }
    write_image("a/wide.png", create_test_image(1400, 320, 3));
    write_image("b/wide.png", create_test_image(1500, 300, 3));
    create_report();
    run_command("rm -r report/images && image-diff a a --flip --report green");
    create_values_report();
    create_frames_report();
    copy_input("report-page.lua", "suite.lua");
    expect_command(1, "", "render-test suite.lua --allow-commands --report suite");
    run_command("BROWSER=$(\"$SOURCE/scripts/find-browser\") node \"$SOURCE/tests/page/main.js\"");
}

TEST_MAIN(TEST_ENTRY(names_are_escaped_in_xml_and_json), TEST_ENTRY(page_works_in_browser))
