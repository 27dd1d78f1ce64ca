// The flash detector of no_flicker(), on synthetic frames of a camera pan.
#include <math.h>

#include "suite/flicker.h"
#include "support.h"

static constexpr int WIDTH = 160;
static constexpr int HEIGHT = 90;

// A square of one color. A frame with `side` 0 has none.
struct patch {
    int x, y, side;
    uint8_t color[3];
};

// A texture with a white wall at its left, which moves three pixels in each frame.
static uint8_t get_background_level(int x, int y, int frame_index) {
    int u = x + 3 * frame_index;
    return (uint8_t)(u < 50 ? UINT8_MAX : 110 + 30 * sin(u / 5.0) * cos(y / 7.0) + 20 * ((u / 6 + y / 6) % 2));
}

static struct flash find_flash_in_pan(const struct patch patches[FLICKER_WINDOW_SIZE], bool has_outer_frames) {
    struct image images[FLICKER_WINDOW_SIZE];
    const struct image *frames[FLICKER_WINDOW_SIZE];
    for (int i = 0; i < FLICKER_WINDOW_SIZE; i++) {
        struct patch patch = patches[i];
        rf_image_init_with_type(&images[i], WIDTH, HEIGHT, 3, RF_SAMPLE_U8);
        frames[i] = has_outer_frames || abs(i - FLICKER_CENTER_INDEX) < 2 ? &images[i] : nullptr;
        for (int y = 0; y < HEIGHT; y++)
            for (int x = 0; x < WIDTH; x++) {
                bool is_inside = x >= patch.x && x < patch.x + patch.side && y >= patch.y && y < patch.y + patch.side;
                for (int c = 0; c < 3; c++)
                    rf_image_get_pixel(&images[i], x, y)[c] =
                        is_inside ? patch.color[c] : get_background_level(x, y, i);
            }
    }
    struct flash flash =
        rf_flicker_find_flash(frames, (struct flicker_limits){.levels = 24, .block_pixels = 4, .motion_pixels = 12});
    for (int i = 0; i < FLICKER_WINDOW_SIZE; i++)
        rf_image_finish(&images[i]);
    return flash;
}

TEST(flashes_of_any_size_and_color_are_located) {
    static const struct patch patches[] = {{.x = 100, .y = 40, .side = 3, .color = {255, 255, 255}},
                                           {.x = 53, .y = 20, .side = 6, .color = {255, 255, 255}}, // beside the wall
                                           {.x = 80, .y = 30, .side = 40, .color = {255, 255, 255}},
                                           {.x = 120, .y = 60, .side = 5, .color = {0, 0, 0}},
                                           {.x = 154, .y = 84, .side = 6, .color = {120, 120, 255}}};
    for (size_t i = 0; i < 2 * ARRAY_SIZE(patches); i++) {
        struct patch patch = patches[i / 2];
        struct flash flash = find_flash_in_pan((struct patch[FLICKER_WINDOW_SIZE]){[2] = patch}, i % 2);
        assert_true(patch.color[2] ? flash.levels > 24 : flash.levels < -24);
        assert_true(abs(flash.x - patch.x - patch.side / 2) <= flash.block_pixels);
        assert_true(abs(flash.y - patch.y - patch.side / 2) <= flash.block_pixels);
    }
}

// The wall is still, so the limit of 24 levels applies unchanged.
TEST(faint_and_tiny_flashes_on_a_still_surface_are_found) {
    static const struct patch patches[] = {{.x = 10, .y = 40, .side = 4, .color = {225, 225, 225}},
                                           {.x = 10, .y = 40, .side = 2, .color = {128, 128, 128}}};
    for (size_t i = 0; i < ARRAY_SIZE(patches); i++)
        assert_true(find_flash_in_pan((struct patch[FLICKER_WINDOW_SIZE]){[2] = patches[i]}, true).levels < -24);
}

TEST(blinking_in_every_second_frame_is_a_flash) {
    const struct patch patch = {.x = 100, .y = 40, .side = 6, .color = {255, 255, 255}};
    assert_true(find_flash_in_pan((struct patch[]){patch, {}, patch, {}, patch}, true).levels > 24);
}

TEST(motion_and_lasting_changes_are_not_flashes) {
    // The x of a white square in each frame, or 0 for none: absent, fast, bouncing, appearing and vanishing.
    static const int paths[][FLICKER_WINDOW_SIZE] = {
        {}, {70, 80, 90, 100, 110}, {90, 94, 100, 94, 90}, {0, 0, 100, 100, 100}, {100, 100, 100, 0, 0}};
    for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
        struct patch patches[FLICKER_WINDOW_SIZE];
        for (int j = 0; j < FLICKER_WINDOW_SIZE; j++)
            patches[j] =
                (struct patch){.x = paths[i][j], .y = 40, .side = paths[i][j] ? 5 : 0, .color = {255, 255, 255}};
        assert_true(find_flash_in_pan(patches, true).levels == 0);
    }
}

TEST_MAIN(TEST_ENTRY(flashes_of_any_size_and_color_are_located),
          TEST_ENTRY(faint_and_tiny_flashes_on_a_still_surface_are_found),
          TEST_ENTRY(blinking_in_every_second_frame_is_a_flash), TEST_ENTRY(motion_and_lasting_changes_are_not_flashes))
