// Renders one 640x360 frame of a scene to a PPM file.
//   cc render_ppm.c $(pkg-config --cflags --libs render-frames) -o render_ppm
//   ./render_ppm portal 1.5 out.ppm
#include <stdio.h>
#include <stdlib.h>

#include <render-frames/render.h>

enum { WIDTH = 640, HEIGHT = 360 };

static unsigned char pixels[HEIGHT][WIDTH][3];

static bool render_frame(const char *scene, double time_seconds, struct rf_error *error) {
    struct rf_render_options options = rf_render_get_default_options();
    options.scene = scene;
    options.width = WIDTH;
    options.height = HEIGHT;
    struct rf_renderer *renderer = rf_render_open_renderer(&options, error);
    if (!renderer)
        return false;
    for (size_t i = 0; i < rf_render_get_info(renderer).warning_count; i++)
        fprintf(stderr, "warning: %s\n", rf_render_get_warning(renderer, i));
    struct rf_render_buffer buffer = {.pixels = pixels,
                                      .width = WIDTH,
                                      .height = HEIGHT,
                                      .row_stride = sizeof *pixels,
                                      .format = RF_RENDER_FORMAT_RGB8};
    bool ok = rf_render_draw_frame(renderer, time_seconds, RF_RENDER_PASS_COLOR, &buffer, error);
    rf_render_close_renderer(renderer);
    return ok;
}

static bool write_ppm(const char *path) {
    FILE *file = fopen(path, "wb");
    if (!file)
        return false;
    fprintf(file, "P6\n%d %d\n255\n", WIDTH, HEIGHT);
    bool is_written = fwrite(pixels, sizeof pixels, 1, file) == 1;
    return fclose(file) == 0 && is_written;
}

int main(int argc, char **argv) {
    if (argc != 4) {
        fprintf(stderr, "usage: %s SCENE SECONDS OUTPUT.ppm\n", argv[0]);
        return 2;
    }
    struct rf_error error;
    if (!render_frame(argv[1], strtod(argv[2], NULL), &error)) {
        fprintf(stderr, "%s\n", error.message);
        return rf_error_is_system(error.code) ? 3 : 2;
    }
    if (!write_ppm(argv[3])) {
        perror(argv[3]);
        return 3;
    }
    return 0;
}
