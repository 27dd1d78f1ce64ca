#include "video/video_reader.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "process/worker_pool.h"
#include "video/decoder_log.h"
#include "video/libav_decoder.h"

// The exit status of the child if it cannot execute ffmpeg.
static constexpr int EXEC_FAILURE_STATUS = 127;

struct video_reader {
    char *path;
    int thread_count;
    struct libav_decoder *decoder; // if it is nullptr, an ffmpeg process decodes the file
    pid_t pid;
    int file_fd, frame_fd;
    int log_fd; // a memory file, so that ffmpeg never blocks on its log
    off_t log_offset;
    struct byte_buffer log_text; // read from `log_fd`, but not yet parsed
    struct decoder_log log;      // with `decoder`, only its streams and frame rate are set
    struct video_frame frame;
    size_t frame_count;
    double start_seconds;
};

bool rf_video_has_extension(const char *path) {
    static const char *const extensions[] = {"avi",  "flv", "gif", "ivf", "m2ts", "m4v",  "mkv", "mov", "mp4",
                                             "mpeg", "mpg", "mxf", "nut", "ogv",  "webm", "wmv", "y4m", nullptr};
    return rf_string_find_choice(rf_path_get_extension(path), extensions) >= 0;
}

// Arguments are separated by spaces. None contains a space or text from the user.
static void build_command(const struct video_reader *reader, const char *decoder, struct byte_buffer *command) {
    rf_string_append_format(command,
                            "ffmpeg -nostdin -hide_banner -nostats -loglevel repeat+level+info -xerror "
                            "-filter_threads 1 -threads %d ",
                            reader->thread_count);
    if (decoder)
        rf_string_append_format(command, "-c:v %s ", decoder);
    // The list has no playlist format, whose content would name other files or URLs.
    rf_string_append_format(command,
                            "-protocol_whitelist file -format_whitelist "
                            "asf,avi,flv,gif,ivf,matroska,mov,mpeg,mpegts,mpegvideo,mxf,nut,ogg,yuv4mpegpipe "
                            "-i file:/proc/self/fd/%d -map 0:V:0 -vf format=",
                            dup(reader->file_fd));
    for (const struct pixel_format *format = rf_pixel_formats; format->name; format++)
        rf_string_append_format(command, "%s%s", format == rf_pixel_formats ? "" : "|", format->name);
    // Once they are logged, the timestamps are replaced by ones that stay distinct in the encoder's time base.
    rf_string_append_format(command, ",showinfo=checksum=0,settb=1,setpts=N*3600 -fps_mode passthrough -threads 1 "
                                     "-avioflags direct -f rawvideo pipe:1");
}

struct exec_request {
    const struct video_reader *reader;
    const char *decoder;
    int output_fd;
};

static bool exec_ffmpeg(void *context, struct rf_error *) {
    const struct exec_request *request = context;
    struct byte_buffer command = {};
    LIST(char *) argv = {};
    build_command(request->reader, request->decoder, &command);
    for (char *remainder = (char *)command.items; remainder;)
        LIST_PUSH(argv, strsep(&remainder, " "));
    LIST_PUSH(argv, nullptr);
    setenv("AV_LOG_FORCE_NOCOLOR", "1", true);
    unsetenv("FFREPORT");
    dup2(request->output_fd, STDOUT_FILENO);
    dup2(request->reader->log_fd, STDERR_FILENO);
    execvp(argv.items[0], argv.items);
    dprintf(STDERR_FILENO, "[fatal] %s\n", strerror(errno));
    return false;
}

// A socket transfers large frames with fewer page allocations than a pipe.
static bool start_ffmpeg(struct video_reader *reader, const char *decoder, struct rf_error *error) {
    int socket_fds[2];
    reader->log_fd = memfd_create("ffmpeg", MFD_CLOEXEC);
    if (reader->log_fd < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, socket_fds) != 0)
        return FAIL(error, RF_ERROR_SYSTEM, "cannot create a socket for ffmpeg: %s", strerror(errno));
    reader->frame_fd = socket_fds[0];
    setsockopt(socket_fds[1], SOL_SOCKET, SO_SNDBUF, &(int){1 << 20}, sizeof(int));
    pid_t pid = rf_pool_fork_child();
    if (pid == 0) {
        struct exec_request request = {.reader = reader, .decoder = decoder, .output_fd = socket_fds[1]};
        (void)rf_memory_run_guarded(exec_ffmpeg, &request, error);
        _exit(EXEC_FAILURE_STATUS);
    }
    if (pid < 0)
        rf_error_set(error, RF_ERROR_SUBPROCESS, "cannot start ffmpeg: %s", strerror(errno));
    close(socket_fds[1]);
    reader->pid = MAX(pid, 0);
    return pid > 0;
}

static void stop_ffmpeg(struct video_reader *reader) {
    if (reader->pid) {
        kill(reader->pid, SIGKILL);
        waitpid(reader->pid, nullptr, 0);
    }
    reader->pid = 0;
    reader->log_offset = 0;
    rf_file_close_descriptor(&reader->frame_fd);
    rf_file_close_descriptor(&reader->log_fd);
    LIST_FREE(reader->log_text);
    rf_decoder_log_finish(&reader->log);
}

static bool open_file(struct video_reader *reader, struct rf_error *error) {
    constexpr off_t MAX_LFS_POINTER_BYTES = 1024;
    struct stat status;
    reader->file_fd = open(reader->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (reader->file_fd < 0 || fstat(reader->file_fd, &status) != 0)
        return FAIL(error, errno == ENOENT ? RF_ERROR_FILE_NOT_FOUND : RF_ERROR_FILE_READ, "cannot read %s: %s",
                    reader->path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return FAIL(error, RF_ERROR_FILE_READ, "%s is not a regular file", reader->path);
    if (!status.st_size)
        return FAIL(error, RF_ERROR_FILE_TRUNCATED, "%s: the file is empty", reader->path);
    if (status.st_size > MAX_LFS_POINTER_BYTES)
        return true;
    struct byte_buffer content = {};
    bool is_readable = rf_file_read(reader->path, &content, error); // which rejects a Git LFS pointer
    LIST_FREE(content);
    return is_readable;
}

static bool start_decoding(struct video_reader *reader, struct rf_error *error) {
    static const char *const libav_extensions[] = {"m4v", "mkv", "mov", "mp4", "webm", nullptr};
    if (rf_string_find_choice(rf_path_get_extension(reader->path), libav_extensions) >= 0)
        reader->decoder = rf_libav_decoder_create(reader->file_fd, reader->thread_count, &reader->log.streams);
    if (!reader->decoder)
        return start_ffmpeg(reader, nullptr, error);
    reader->log.frame_rate = rf_libav_decoder_get_frame_rate(reader->decoder);
    return true;
}

struct video_reader *rf_video_reader_create(const char *path, int thread_count, struct rf_error *error) {
    struct video_reader *reader = rf_memory_alloc_zeroed(1, sizeof *reader);
    *reader = (struct video_reader){
        .path = rf_string_duplicate(path), .thread_count = thread_count, .file_fd = -1, .frame_fd = -1, .log_fd = -1};
    if (open_file(reader, error) && start_decoding(reader, error))
        return reader;
    rf_video_reader_destroy(reader);
    return nullptr;
}

// Returns false if ffmpeg has logged nothing further. Releases the part of the memory file that was read.
static bool read_log_chunk(struct video_reader *reader) {
    char chunk[4096];
    ssize_t read_count = pread(reader->log_fd, chunk, sizeof chunk, reader->log_offset);
    if (read_count <= 0)
        return false;
    rf_byte_buffer_append(&reader->log_text, chunk, (size_t)read_count);
    reader->log_offset += read_count;
    fallocate(reader->log_fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, reader->log_offset);
    return true;
}

// Parses the log up to the end of the next frame's record. Returns false if there is none.
static bool parse_frame_record(struct video_reader *reader) {
    struct byte_buffer *text = &reader->log_text;
    for (bool is_complete = false; !is_complete;) {
        uint8_t *end = text->count ? memchr(text->items, '\n', text->count) : nullptr;
        if (!end && !read_log_chunk(reader))
            return false;
        if (!end)
            continue;
        *end = 0;
        is_complete = rf_decoder_log_parse_line(&reader->log, (const char *)text->items);
        text->count -= (size_t)(end + 1 - text->items);
        rf_memory_move(text->items, end + 1, text->count + 1);
    }
    return true;
}

// Returns false at the end of ffmpeg's output. ffmpeg logs a frame before it writes the frame.
static bool wait_for_frame_data(const struct video_reader *reader) {
    ssize_t byte_count = 0;
    do
        byte_count = recv(reader->frame_fd, &(char){}, 1, MSG_PEEK);
    while (byte_count < 0 && errno == EINTR);
    return byte_count > 0;
}

// ffmpeg conceals damage and exits 0, so any message at its level "error" is a failure.
static bool check_log(const struct video_reader *reader, struct rf_error *error) {
    if (!*reader->log.error_message)
        return true;
    return FAIL(error, RF_ERROR_FILE_CORRUPT, "%s: cannot decode the video after %zu frames; ffmpeg reports: %s",
                reader->path, reader->frame_count, reader->log.error_message);
}

static bool wait_for_exit(struct video_reader *reader, bool is_frame_incomplete, struct rf_error *error) {
    int status = 0;
    waitpid(reader->pid, &status, 0);
    reader->pid = 0;
    while (parse_frame_record(reader))
        is_frame_incomplete = true;
    if (WIFSIGNALED(status))
        return FAIL(error, RF_ERROR_SUBPROCESS, "ffmpeg was terminated while decoding %s: %s", reader->path,
                    strsignal(WTERMSIG(status)));
    if (WEXITSTATUS(status) == EXEC_FAILURE_STATUS)
        return FAIL(error, RF_ERROR_SUBPROCESS,
                    "cannot start ffmpeg to decode %s (%s); install it (on Debian: apt-get install ffmpeg)",
                    reader->path, reader->log.error_message);
    if (!check_log(reader, error))
        return false;
    if (status || is_frame_incomplete)
        return FAIL(error, RF_ERROR_SUBPROCESS, "ffmpeg exited with status %d after %zu frames of %s",
                    WEXITSTATUS(status), reader->frame_count, reader->path);
    if (!reader->frame_count)
        return FAIL(error, RF_ERROR_FILE_CORRUPT, "%s: the video has no frames", reader->path);
    return true;
}

static bool check_frame_layout(const struct video_reader *reader, const struct video_frame *next,
                               struct rf_error *error) {
    const struct video_frame *previous = &reader->frame;
    if (!rf_image_check_size(next->width, next->height, error))
        return FAIL_WITH_CONTEXT(error, "%s", reader->path);
    if (!previous->format ||
        (next->width == previous->width && next->height == previous->height && next->format == previous->format))
        return true;
    return FAIL(error, RF_ERROR_UNSUPPORTED_FEATURE,
                "%s changes from %dx%d %s to %dx%d %s at frame %zu; split the video at that frame", reader->path,
                previous->width, previous->height, previous->format->name, next->width, next->height,
                next->format->name, reader->frame_count);
}

static void set_frame(struct video_reader *reader, const struct video_frame *frame) {
    if (!reader->frame_count)
        reader->start_seconds = frame->time_seconds;
    reader->frame = *frame;
    reader->frame.time_seconds -= reader->start_seconds;
}

// Replaces all of reader->frame but its data by the next record of the log.
static bool read_frame_header(struct video_reader *reader, struct rf_error *error) {
    bool has_record = parse_frame_record(reader);
    if (!check_log(reader, error))
        return false;
    if (!has_record || !reader->log.frame.format)
        return FAIL(error, RF_ERROR_SUBPROCESS, "ffmpeg did not describe frame %zu of %s; install ffmpeg 5.1 or later",
                    reader->frame_count, reader->path);
    if (!check_frame_layout(reader, &reader->log.frame, error))
        return false;
    uint8_t *data = reader->frame.data;
    set_frame(reader, &reader->log.frame);
    reader->frame.data = data ? data : rf_memory_alloc_huge_pages(rf_video_frame_get_size(&reader->frame));
    return true;
}

// ffmpeg's own VP8 and VP9 decoders ignore the alpha plane of a WebM file.
static bool restart_with_alpha_decoder(struct video_reader *reader, struct rf_error *error) {
    const char *decoder = reader->log.alpha_decoder;
    stop_ffmpeg(reader);
    rf_video_frame_finish(&reader->frame);
    if (!start_ffmpeg(reader, decoder, error))
        return false;
    if (!wait_for_frame_data(reader))
        return wait_for_exit(reader, true, error);
    return read_frame_header(reader, error);
}

static bool read_process_frame(struct video_reader *reader, const struct video_frame **frame, struct rf_error *error) {
    *frame = nullptr;
    if (!reader->pid)
        return true;
    if (!wait_for_frame_data(reader))
        return wait_for_exit(reader, false, error);
    if (!read_frame_header(reader, error))
        return false;
    if (!reader->frame_count && reader->log.alpha_decoder && !restart_with_alpha_decoder(reader, error))
        return false;
    if (!rf_file_read_all(reader->frame_fd, reader->frame.data, rf_video_frame_get_size(&reader->frame)))
        return wait_for_exit(reader, true, error);
    reader->frame_count++;
    *frame = &reader->frame;
    return true;
}

// Hands the file to an ffmpeg process, and skips the frames that were already read.
static bool restart_as_process(struct video_reader *reader, struct rf_error *error) {
    size_t skipped_count = reader->frame_count;
    rf_libav_decoder_destroy(reader->decoder);
    reader->decoder = nullptr;
    reader->frame_count = 0;
    rf_video_frame_finish(&reader->frame);
    rf_decoder_log_finish(&reader->log);
    if (!start_ffmpeg(reader, nullptr, error))
        return false;
    for (const struct video_frame *frame = nullptr; reader->pid && reader->frame_count < skipped_count;)
        if (!read_process_frame(reader, &frame, error))
            return false;
    return true;
}

bool rf_video_reader_read_frame(struct video_reader *reader, const struct video_frame **frame, struct rf_error *error) {
    if (!reader->decoder)
        return read_process_frame(reader, frame, error);
    struct video_frame next = {};
    enum libav_status status = rf_libav_decoder_read_frame(reader->decoder, &next);
    *frame = nullptr;
    if (status == LIBAV_END && reader->frame_count)
        return true;
    if (status != LIBAV_FRAME || !check_frame_layout(reader, &next, error))
        return restart_as_process(reader, error) && read_process_frame(reader, frame, error);
    set_frame(reader, &next);
    reader->frame_count++;
    *frame = &reader->frame;
    return true;
}

double rf_video_reader_get_frame_rate(const struct video_reader *reader) {
    return reader->log.frame_rate;
}

const struct string_list *rf_video_reader_get_streams(const struct video_reader *reader) {
    return &reader->log.streams;
}

void rf_video_reader_destroy(struct video_reader *reader) {
    if (!reader)
        return;
    rf_libav_decoder_destroy(reader->decoder);
    stop_ffmpeg(reader);
    rf_file_close_descriptor(&reader->file_fd);
    rf_video_frame_finish(&reader->frame);
    free(reader->path);
    free(reader);
}
