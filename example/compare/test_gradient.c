// A cmocka test that checks a frame buffer against a golden image. In this directory:
//
//   cc test_gradient.c $(pkg-config --cflags --libs render-frames-compare cmocka)
//   RENDER_FRAMES_UPDATE=1 ./a.out   # writes goldens/gradient.png
//   ./a.out                          # on failure, writes the actual and difference images to failures/
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <render-frames/compare.h>

enum { WIDTH = 64, HEIGHT = 32 };

// Substitutes for a renderer and glReadPixels, which returns the bottom row first.
static void render_gradient(uint8_t pixels[HEIGHT][WIDTH][4]) {
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            pixels[y][x][0] = (uint8_t)(4 * x);
            pixels[y][x][1] = (uint8_t)(8 * y);
            pixels[y][x][2] = 128;
            pixels[y][x][3] = 255;
        }
}

static void gradient_matches_golden(void **state) {
    (void)state;
    uint8_t pixels[HEIGHT][WIDTH][4];
    render_gradient(pixels);
    struct rf_image_view frame = rf_image_view_flip_rows(rf_image_view_create(pixels, WIDTH, HEIGHT, 4, RF_SAMPLE_U8));
    struct rf_golden_result result;
    if (!rf_golden_check("goldens/gradient.png", &frame, NULL, "failures", &result))
        fail_msg("%s", result.message);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(gradient_matches_golden)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
