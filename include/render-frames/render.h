// Headless rendering of scenes, models and image shaders into the caller's memory, with the same pixels as the
// render-frames command. Valid as C11 and C++17. Link with `pkg-config --libs render-frames`.
//
// Units: seconds, degrees, meters and pixels. Coordinates are right-handed with +Y up. Rows run from the top down.
// Threads: separate renderers may be called concurrently; on a software device they draw one at a time. One renderer
// may be used by different threads, one call at a time.
// Host state: the calling thread's EGL API, context and surfaces, its locale and its floating-point environment are
// restored before each call returns. Do not terminate the EGLDisplay of a device while a renderer uses it.
// Errors: a function that fails fills `error`, which must not be NULL. Messages name an option by the command's flag.
#ifndef RENDER_FRAMES_RENDER_H
#define RENDER_FRAMES_RENDER_H

#include <stddef.h>
#include <stdint.h>

#include <render-frames/error.h>

#ifdef __cplusplus
extern "C" {
#endif

// Values of rf_render_options.device, beside the indices that `render-frames --info` lists.
enum { RF_RENDER_DEVICE_SOFTWARE = -1, RF_RENDER_DEVICE_GPU = -2 };

// For rf_render_options.width and height together, and for frame_rate_numerator: the value that the camera file has,
// or else the default.
enum { RF_RENDER_FROM_CAMERA = -1 };

// Whether portals and lenses are rendered. SPLIT renders off on the left and on on the right.
enum rf_render_effects { RF_RENDER_EFFECTS_ON, RF_RENDER_EFFECTS_OFF, RF_RENDER_EFFECTS_SPLIT };

enum rf_render_background {
    RF_RENDER_BACKGROUND_SKY,         // the scene's own
    RF_RENDER_BACKGROUND_COLOR,       // rf_render_options.background_srgb, without tone mapping
    RF_RENDER_BACKGROUND_TRANSPARENT, // the color pass then needs a format with alpha
    RF_RENDER_BACKGROUND_ENVIRONMENT, // the environment map
};

enum rf_render_up_axis {
    RF_RENDER_UP_AUTO, // the file's, or +Y
    RF_RENDER_UP_POSITIVE_X,
    RF_RENDER_UP_POSITIVE_Y,
    RF_RENDER_UP_POSITIVE_Z,
    RF_RENDER_UP_NEGATIVE_X,
    RF_RENDER_UP_NEGATIVE_Y,
    RF_RENDER_UP_NEGATIVE_Z,
};

enum rf_render_look { RF_RENDER_LOOK_SHADED, RF_RENDER_LOOK_CLAY, RF_RENDER_LOOK_WIREFRAME };

// A parameter of the scene or a uniform of the shader, as in `--set NAME=VALUE`.
struct rf_render_parameter {
    const char *name, *value;
};

struct rf_render_camera_options {
    const char *name;  // a path, a model's camera, "turntable", a Lua file or a camera file; NULL for the first path
    const char *world; // the initial world; NULL for the path's
    bool has_eye, has_target;
    float eye[3], target[3];  // replace the path's position and look-at point
    double fov_degrees;       // vertical, of a turntable or with `eye`: 1 to 150, or NaN for the default
    double elevation_degrees; // this and the rest apply to a turntable: -89.9 to 89.9
    double yaw_degrees;       // the initial angle, or NaN for the default: 30 for a model, otherwise 0
    double zoom;              // 0.01 to 100
    bool is_clockwise;        // the subject's rotation, seen from above
};

struct rf_render_model_options {
    const char *path;             // a model file, or a .zip file or directory that contains one; NULL for no model
    const char *clip;             // an animation's name, its number from 1, or "none"; NULL for the first
    const char *variant;          // a material variant's name or number, or NULL
    const char *environment_path; // an environment map; NULL for the studio lighting
    enum rf_render_up_axis up_axis;
    enum rf_render_look look;
    bool disable_lights; // the model's own
    bool allow_missing_textures;
};

struct rf_render_shader_options {
    const char *path;             // Shadertoy GLSL or JSON, or a plain fragment shader; NULL for no shader
    const char *channel_paths[4]; // images for iChannel0 to iChannel3, or NULL
    bool has_mouse;
    int mouse_pixels[2]; // iMouse, pressed at this pixel from the bottom left
};

// Start from rf_render_get_default_options: a zeroed struct is not valid. rf_render_open_renderer copies the strings
// and arrays. With no scene, model or shader, the built-in scene "portal" is rendered.
struct rf_render_options {
    const char *scene; // a built-in scene's name or a Lua file; excludes model.path
    struct rf_render_model_options model;
    struct rf_render_shader_options shader; // with a scene or a model, a post-processing effect
    const struct rf_render_parameter *parameters;
    size_t parameter_count;
    const char *const *hidden_objects; // names
    size_t hidden_object_count;
    int seed; // not negative

    struct rf_render_camera_options camera;
    int width, height; // 1 to 16384
    int sample_count;  // per pixel of the color pass: 1, 4, 16 or 64
    enum rf_render_background background;
    float background_srgb[3]; // sRGB-encoded, 0 to 1
    double exposure_stops;    // -20 to 20, or NaN for the scene's
    enum rf_render_effects effects;

    double start_seconds;                                // the time of frame 0
    double frame_rate_numerator, frame_rate_denominator; // the quotient is 0.001 to 100000 frames per second
    double duration_seconds; // also a turntable's period; NaN for the camera path's duration
    int frame_count;         // overrides the duration; 0 to derive it from the duration
    double shutter_seconds;  // motion blur: 0 to 2

    int device;                    // an index, RF_RENDER_DEVICE_SOFTWARE or RF_RENDER_DEVICE_GPU
    double script_timeout_seconds; // for one call of a Lua function; NaN for the default of 10
    bool disable_optimizer;        // --plain
    bool disable_culling;          // --no-culling
    // Receives each line that the scene passes to Lua's `print`, on the calling thread. NULL discards the lines.
    void (*on_print)(void *context, const char *line);
    void *print_context;
};

enum rf_render_pass {
    RF_RENDER_PASS_COLOR,  // 8 bits: tone-mapped sRGB, straight alpha. Float: linear, premultiplied alpha
    RF_RENDER_PASS_DEPTH,  // gray. Integers: 0 at the eye to full scale at the far plane. Float: meters
    RF_RENDER_PASS_NORMAL, // world space, as 0.5 + 0.5 n
    RF_RENDER_PASS_ID,     // one color per object; black for the sky
    RF_RENDER_PASS_NAN,    // white where a shader returned NaN or infinity
};

// Interleaved samples in native byte order. Only the depth pass has the 16-bit formats. In a float format, the normal,
// id and nan passes hold their 8-bit values divided by 255. Alpha is opaque, except with a transparent background.
enum rf_render_format {
    RF_RENDER_FORMAT_RGB8,
    RF_RENDER_FORMAT_RGBA8,
    RF_RENDER_FORMAT_RGB16,
    RF_RENDER_FORMAT_RGBA16,
    RF_RENDER_FORMAT_RGB32F,
    RF_RENDER_FORMAT_RGBA32F,
};

// Memory that the caller owns. No alignment is required, and the padding between rows is not written.
struct rf_render_buffer {
    void *pixels;         // the top left pixel
    int width, height;    // must equal the renderer's
    ptrdiff_t row_stride; // bytes from a row to the row below it; negative if the bottom row comes first in memory
    enum rf_render_format format;
};

struct rf_render_info {
    int width, height;
    double duration_seconds;
    double frames_per_second;
    size_t frame_count;
    size_t warning_count;
    const char *driver; // GL_RENDERER and GL_VERSION; valid until the renderer is closed
};

enum rf_render_projection { RF_RENDER_PROJECTION_PERSPECTIVE, RF_RENDER_PROJECTION_ORTHOGRAPHIC };

// The camera at one time, as `--trace` writes it. It looks along its -Z axis, with +Y up. Matrices are [row][column],
// and transform column vectors.
struct rf_render_camera {
    const char *world; // its name; valid until the renderer is closed
    enum rf_render_projection kind;
    float camera_to_world[4][4], view[4][4]; // inverses of each other
    float projection[4][4];                  // OpenGL's: the near and far planes map to -1 and 1
    // In pixels from the top left corner of the frame. An orthographic camera's fx and fy are pixels per meter.
    // Like `projection`, they precede any lens distortion of a camera file.
    double fx, fy, cx, cy;
    double near_distance, far_distance;
};

// One loaded scene, model or shader, with its own GL context.
struct rf_renderer;

// Returns the command's defaults: 1280x720, 4 samples, 60 frames per second, the software device.
RF_NODISCARD RF_API struct rf_render_options rf_render_get_default_options(void);

// Reads all input files and creates a GL context. Returns NULL on failure. Close the result with
// rf_render_close_renderer.
RF_NODISCARD RF_API struct rf_renderer *rf_render_open_renderer(const struct rf_render_options *options,
                                                                struct rf_error *error);
// Accepts NULL.
RF_API void rf_render_close_renderer(struct rf_renderer *renderer);

RF_NODISCARD RF_API struct rf_render_info rf_render_get_info(const struct rf_renderer *renderer);
// Returns a warning about the input, valid until the renderer is closed, or NULL if `index` >= warning_count.
RF_NODISCARD RF_API const char *rf_render_get_warning(const struct rf_renderer *renderer, size_t index);
// Returns start_seconds + frame_index / frames_per_second, rounded to microseconds.
RF_NODISCARD RF_API double rf_render_get_frame_time(const struct rf_renderer *renderer, size_t frame_index);

// Replaces the camera's projection for the following calls, as `--projection` does. `view_height` is the height of an
// orthographic view in meters, or NaN for the default.
RF_NODISCARD RF_API bool rf_render_set_projection(struct rf_renderer *renderer, enum rf_render_projection projection,
                                                  double view_height, struct rf_error *error);
// Fills `camera` for `time_seconds`, after its portal crossings. It renders nothing.
RF_NODISCARD RF_API bool rf_render_get_camera(struct rf_renderer *renderer, double time_seconds,
                                              struct rf_render_camera *camera, struct rf_error *error);
// Returns the name of the object whose color in the ID pass is 0xRRGGBB, valid until the renderer is closed, or NULL.
RF_NODISCARD RF_API const char *rf_render_get_object_name(const struct rf_renderer *renderer, uint32_t id);

// Renders `pass` at `time_seconds` (-1e7 to 1e7, rounded to microseconds). The pixels do not depend on earlier calls,
// so times and passes may come in any order. With a shader, only the color and nan passes exist.
// Shaders are compiled on first use, so RF_ERROR_SHADER can come from this function.
// After a failure the buffer is unchanged and the renderer remains usable, unless the code is RF_ERROR_OUT_OF_MEMORY.
RF_NODISCARD RF_API bool rf_render_draw_frame(struct rf_renderer *renderer, double time_seconds,
                                              enum rf_render_pass pass, const struct rf_render_buffer *buffer,
                                              struct rf_error *error);

#ifdef __cplusplus
}
#endif

#endif
