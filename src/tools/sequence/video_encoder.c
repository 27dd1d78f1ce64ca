#include "sequence/video_encoder.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "process/exit_status.h"
#include "process/worker_pool.h"

// ffmpeg buffers all frames of a GIF, at 4 bytes per pixel, to compute its palette.
static constexpr double MAX_GIF_PIXELS = 1e9;
static constexpr long MAX_GIF_COLORS = 256; // the other formats' quality values are all lower
static constexpr int DEFAULT_QUALITY = 80;
// BT.709 has sRGB's primaries, but a different transfer function, so the output is tagged with sRGB's.
#define BT709_CONVERSION_FILTER                                                                                        \
    "scale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd+full_chroma_int,"                            \
    "setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1"
#define PAD_TO_EVEN_FILTER "pad=ceil(iw/2)*2:ceil(ih/2)*2,fillborders=right=%d:bottom=%d:mode=smear,"
#define BT709_TAGS "-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv"

struct video_format {
    const char *extension;
    const char *arguments;                    // for ffmpeg, with one %d
    int min_quality_value, max_quality_value; // the %d at quality 1 and at quality 100
    const char *pixel_format, *alpha_pixel_format;
    bool requires_even_size;
};

static const struct video_format video_formats[] = {
    {"mp4", "-c:v libx264 -preset veryfast -crf %d -movflags +faststart " BT709_TAGS " -f mp4", 46, 12, "yuv420p",
     nullptr, true},
    {"webm", "-c:v libvpx-vp9 -crf %d -b:v 0 -deadline good -cpu-used 5 -row-mt 1 " BT709_TAGS " -f webm", 63, 14,
     "yuv420p", "yuva420p", true},
    {"mov", "-c:v prores_ks -profile:v 4444 -qscale:v %d -vendor apl0 -movflags +write_colr " BT709_TAGS " -f mov", 24,
     1, "yuv444p10le", "yuva444p10le", false},
    {"gif", "-vf split[a][b];[a]palettegen=max_colors=%d[p];[b][p]paletteuse=dither=bayer:bayer_scale=4 -loop 0 -f gif",
     16, 318, nullptr, "", false},
};

static const struct video_format *find_video_format(const char *path) {
    for (size_t i = 0; i < ARRAY_SIZE(video_formats); i++)
        if (rf_path_has_extension(path, video_formats[i].extension))
            return &video_formats[i];
    return nullptr;
}

bool rf_video_has_supported_extension(const char *path) {
    return find_video_format(path) != nullptr;
}

bool rf_video_check_request(const struct video_request *request, struct rf_error *error) {
    const struct video_format *format = find_video_format(request->path);
    if (request->has_alpha && !format->alpha_pixel_format)
        return FAIL(error, RF_ERROR_CONFLICTING_OPTIONS,
                    "MP4 cannot hold a transparent background: use .webm, .mov, .gif or PNG frames");
    if (format->pixel_format)
        return true;
    double delay_centiseconds = 100 * request->frame_rate.denominator / request->frame_rate.numerator;
    if (delay_centiseconds < 2 || fabs(delay_centiseconds - round(delay_centiseconds)) > 1e-3)
        return FAIL(error, RF_ERROR_CONFLICTING_OPTIONS,
                    "GIF cannot hold --fps %g, because its frame delay is an integer number of centiseconds: use 50, "
                    "100/3, 25, 20 or 10",
                    100 / delay_centiseconds);
    double pixel_count = (double)request->size.width * request->size.height * (double)request->frame_count;
    if (pixel_count > MAX_GIF_PIXELS)
        return FAIL(
            error, RF_ERROR_LIMIT_EXCEEDED,
            "the GIF has %.0f pixels in all its frames; the limit is %.0f; lower --size or --duration, or use .mp4",
            pixel_count, MAX_GIF_PIXELS);
    return true;
}

// Arguments are separated by spaces. None contains a space or text from the user.
static void build_command(const struct video_request *request, int output_fd, struct byte_buffer *command) {
    const struct video_format *format = find_video_format(request->path);
    int quality = request->quality ? request->quality : DEFAULT_QUALITY;
    rf_string_append_format(
        command, "ffmpeg -nostdin -v error -y -f rawvideo -pix_fmt %s -s %dx%d -framerate %.10g/%.10g -i pipe:0 ",
        request->has_alpha ? "rgba" : "rgb24", request->size.width, request->size.height, request->frame_rate.numerator,
        request->frame_rate.denominator);
    if (format->pixel_format) {
        rf_string_append_format(command, "-vf ");
        if (format->requires_even_size && (request->size.width % 2 || request->size.height % 2))
            rf_string_append_format(command, PAD_TO_EVEN_FILTER, request->size.width % 2, request->size.height % 2);
        rf_string_append_format(command, BT709_CONVERSION_FILTER " -pix_fmt %s ",
                                request->has_alpha ? format->alpha_pixel_format : format->pixel_format);
    }
    const char *placeholder = strstr(format->arguments, "%d");
    long quality_value = lround(format->min_quality_value +
                                (format->max_quality_value - format->min_quality_value) * (quality - 1) / 99.0);
    rf_string_append_format(command, "%.*s%ld%s file:/proc/self/fd/%d", (int)(placeholder - format->arguments),
                            format->arguments, MIN(quality_value, MAX_GIF_COLORS), placeholder + 2, output_fd);
}

[[noreturn]] static void exec_ffmpeg(const struct video_encoder *encoder, const struct video_request *request,
                                     int input_fd) {
    struct byte_buffer command = {};
    LIST(char *) argv = {};
    build_command(request, dup(encoder->output_file.descriptor), &command);
    for (char *remainder = (char *)command.items; remainder;)
        LIST_PUSH(argv, strsep(&remainder, " "));
    LIST_PUSH(argv, nullptr);
    dup2(input_fd, STDIN_FILENO);
    dup2(encoder->log_fd, STDOUT_FILENO);
    dup2(encoder->log_fd, STDERR_FILENO);
    execvp(argv.items[0], argv.items);
    dprintf(STDERR_FILENO, "it cannot be started (%s); install it (on Debian: apt-get install ffmpeg)",
            strerror(errno));
    _exit(EXIT_STATUS_SYSTEM);
}

bool rf_video_encoder_init(struct video_encoder *encoder, const struct video_request *request, struct rf_error *error) {
    int pipe_fds[2] = {-1, -1};
    *encoder = (struct video_encoder){.input_fd = -1};
    encoder->log_fd = memfd_create("ffmpeg", MFD_CLOEXEC);
    if (!rf_atomic_file_init(&encoder->output_file, request->path, error))
        return false;
    pid_t pid = encoder->log_fd >= 0 && pipe2(pipe_fds, O_CLOEXEC) == 0 ? rf_pool_fork_child() : -1;
    if (pid == 0)
        exec_ffmpeg(encoder, request, pipe_fds[0]);
    if (pid < 0)
        rf_error_set(error, RF_ERROR_SUBPROCESS, "cannot start ffmpeg: %s", strerror(errno));
    close(pipe_fds[0]);
    fcntl(pipe_fds[1], F_SETPIPE_SZ, 1 << 20);
    encoder->input_fd = pipe_fds[1];
    encoder->pid = MAX(pid, 0);
    return pid > 0;
}

// ffmpeg can exit 0 after failing to write, so any message at its level "error" is a failure too.
static bool wait_for_ffmpeg(struct video_encoder *encoder, bool is_input_complete, struct rf_error *error) {
    int status = 0;
    char log[1024] = "";
    close(encoder->input_fd);
    waitpid(encoder->pid, &status, 0);
    encoder->input_fd = -1;
    encoder->pid = 0;
    ssize_t length = pread(encoder->log_fd, log, sizeof log - 1, 0);
    if (length > 0 && log[length - 1] == '\n')
        log[length - 1] = 0;
    if (is_input_complete && status == 0 && !*log)
        return true;
    const char *exit_reason = WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it exited early";
    return FAIL(error, RF_ERROR_SUBPROCESS, "ffmpeg did not write %s: %s", encoder->output_file.path,
                *log ? log : exit_reason);
}

bool rf_video_encoder_write_frame(struct video_encoder *encoder, const void *pixels, size_t size,
                                  struct rf_error *error) {
    if (!rf_file_write_all(encoder->input_fd, pixels, size))
        return wait_for_ffmpeg(encoder, false, error);
    return true;
}

bool rf_video_encoder_commit(struct video_encoder *encoder, struct rf_error *error) {
    if (!wait_for_ffmpeg(encoder, true, error))
        return false;
    return rf_atomic_file_commit(&encoder->output_file, true, error);
}

void rf_video_encoder_finish(struct video_encoder *encoder) {
    if (encoder->pid) {
        kill(encoder->pid, SIGKILL);
        waitpid(encoder->pid, nullptr, 0);
    }
    if (encoder->output_file.path) {
        close(encoder->input_fd);
        close(encoder->log_fd);
    }
    rf_atomic_file_finish(&encoder->output_file);
    *encoder = (struct video_encoder){};
}
