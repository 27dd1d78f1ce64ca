#include "video/libav_decoder.h"

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/pixdesc.h>
#include <stdatomic.h>
#include <stdio.h>

#include "image/lazy_library.h"

// libavformat's handle also finds the symbols of libavcodec and libavutil, on which it depends.
#define LIBAV_FUNCTIONS(X)                                                                                             \
    X(av_color_primaries_name)                                                                                         \
    X(av_color_range_name)                                                                                             \
    X(av_color_space_name)                                                                                             \
    X(av_color_transfer_name)                                                                                          \
    X(av_dict_free)                                                                                                    \
    X(av_dict_get)                                                                                                     \
    X(av_dict_set)                                                                                                     \
    X(av_frame_alloc)                                                                                                  \
    X(av_frame_free)                                                                                                   \
    X(av_frame_get_side_data)                                                                                          \
    X(av_get_pix_fmt_name)                                                                                             \
    X(av_guess_frame_rate)                                                                                             \
    X(av_guess_sample_aspect_ratio)                                                                                    \
    X(av_log_set_callback)                                                                                             \
    X(av_packet_alloc)                                                                                                 \
    X(av_packet_free)                                                                                                  \
    X(av_packet_unref)                                                                                                 \
    X(av_read_frame)                                                                                                   \
    X(avcodec_alloc_context3)                                                                                          \
    X(avcodec_find_decoder)                                                                                            \
    X(avcodec_free_context)                                                                                            \
    X(avcodec_open2)                                                                                                   \
    X(avcodec_parameters_to_context)                                                                                   \
    X(avcodec_receive_frame)                                                                                           \
    X(avcodec_send_packet)                                                                                             \
    X(avformat_close_input)                                                                                            \
    X(avformat_find_stream_info)                                                                                       \
    X(avformat_open_input)

struct libav_library {
    LIBAV_FUNCTIONS(LAZY_FUNCTION_MEMBER)
};

struct libav_decoder {
    struct libav_library av;
    AVFormatContext *format;
    AVStream *stream; // of `format`
    AVCodecContext *codec;
    AVPacket *packet;
    AVFrame *frame;
    unsigned initial_error_count;
};

// A decoder conceals damage, and reports it only in the log, which all decoders of the process share.
static atomic_uint logged_error_count;

static void count_logged_error(void *, int level, const char *, va_list) {
    if ((level & UINT8_MAX) <= AV_LOG_ERROR) // the upper bits may hold a color
        logged_error_count++;
}

static bool open_input(struct libav_decoder *decoder, int file_fd) {
    const struct libav_library *av = &decoder->av;
    char url[48];
    snprintf(url, sizeof url, "file:/proc/self/fd/%d", file_fd);
    AVDictionary *options = nullptr;
    bool is_open = av->av_dict_set(&options, "protocol_whitelist", "file", 0) >= 0 &&
                   av->av_dict_set(&options, "format_whitelist", "matroska,mov", 0) >= 0 &&
                   av->avformat_open_input(&decoder->format, url, nullptr, &options) >= 0;
    av->av_dict_free(&options);
    return is_open && av->avformat_find_stream_info(decoder->format, nullptr) >= 0;
}

// Selects the first video stream that is not a cover image.
static void select_stream(struct libav_decoder *decoder) {
    for (unsigned i = 0; i < decoder->format->nb_streams; i++) {
        AVStream *stream = decoder->format->streams[i];
        if (!decoder->stream && stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
            !(stream->disposition & AV_DISPOSITION_ATTACHED_PIC))
            decoder->stream = stream;
        else
            stream->discard = AVDISCARD_ALL;
    }
}

// Side data other than the bit rate may describe a rotation or a crop.
static bool needs_ffmpeg_process(const struct libav_decoder *decoder) {
    const AVStream *stream = decoder->stream;
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 0)
    const AVPacketSideData *side_data = stream->codecpar->coded_side_data;
    int side_data_count = stream->codecpar->nb_coded_side_data;
#else
    const AVPacketSideData *side_data = stream->side_data;
    int side_data_count = stream->nb_side_data;
#endif
    for (int i = 0; i < side_data_count; i++)
        if (side_data[i].type != AV_PKT_DATA_CPB_PROPERTIES)
            return true;
    return decoder->av.av_dict_get(stream->metadata, "alpha_mode", nullptr, 0);
}

static bool open_codec(struct libav_decoder *decoder, int thread_count) {
    const struct libav_library *av = &decoder->av;
    const AVCodec *codec = av->avcodec_find_decoder(decoder->stream->codecpar->codec_id);
    decoder->codec = av->avcodec_alloc_context3(codec);
    decoder->packet = av->av_packet_alloc();
    decoder->frame = av->av_frame_alloc();
    if (!codec || !decoder->codec || !decoder->packet || !decoder->frame)
        return false;
    if (av->avcodec_parameters_to_context(decoder->codec, decoder->stream->codecpar) < 0)
        return false;
    decoder->codec->pkt_timebase = decoder->stream->time_base;
    decoder->codec->thread_count = thread_count + 1; // one thread alone would not decode ahead of the caller
    return av->avcodec_open2(decoder->codec, codec, nullptr) >= 0;
}

static const char *get_stream_type_name(enum AVMediaType type) {
    static const char *const names[AVMEDIA_TYPE_NB] = {[AVMEDIA_TYPE_VIDEO] = "Video",
                                                       [AVMEDIA_TYPE_AUDIO] = "Audio",
                                                       [AVMEDIA_TYPE_DATA] = "Data",
                                                       [AVMEDIA_TYPE_SUBTITLE] = "Subtitle",
                                                       [AVMEDIA_TYPE_ATTACHMENT] = "Attachment"};
    return type >= 0 && type < AVMEDIA_TYPE_NB ? names[type] : "Unknown";
}

struct libav_decoder *rf_libav_decoder_create(int file_fd, int thread_count, struct string_list *stream_types) {
    static const char *const function_names[] = {LIBAV_FUNCTIONS(LAZY_FUNCTION_NAME) nullptr};
    struct libav_library av;
    if (!rf_lazy_library_load("libavformat.so." AV_STRINGIFY(LIBAVFORMAT_VERSION_MAJOR), "ffmpeg", function_names, &av,
                              &(struct rf_error){}))
        return nullptr;
    av.av_log_set_callback(count_logged_error);
    struct libav_decoder *decoder = rf_memory_realloc(nullptr, 1, sizeof *decoder);
    *decoder = (struct libav_decoder){.av = av, .initial_error_count = logged_error_count};
    if (open_input(decoder, file_fd))
        select_stream(decoder);
    if (!decoder->stream || needs_ffmpeg_process(decoder) || !open_codec(decoder, thread_count)) {
        rf_libav_decoder_destroy(decoder);
        return nullptr;
    }
    for (unsigned i = 0; i < decoder->format->nb_streams; i++)
        rf_string_list_append(stream_types, get_stream_type_name(decoder->format->streams[i]->codecpar->codec_type));
    return decoder;
}

// Reads one packet, or signals the end of the file to the codec. Returns false on an error.
static bool send_next_packet(const struct libav_decoder *decoder) {
    const struct libav_library *av = &decoder->av;
    int result = av->av_read_frame(decoder->format, decoder->packet);
    if (result < 0)
        return result == AVERROR_EOF && av->avcodec_send_packet(decoder->codec, nullptr) >= 0;
    bool ok = !(decoder->packet->flags & AV_PKT_FLAG_CORRUPT);
    if (ok && decoder->packet->stream_index == decoder->stream->index)
        ok = decoder->packet->size && av->avcodec_send_packet(decoder->codec, decoder->packet) >= 0;
    av->av_packet_unref(decoder->packet);
    return ok;
}

static void copy_tag(char tag[static COLOR_TAG_CAPACITY], const char *name) {
    snprintf(tag, COLOR_TAG_CAPACITY, "%s", name ? name : "unknown");
}

static bool describe_frame(const struct libav_decoder *decoder, struct video_frame *frame) {
    const struct libav_library *av = &decoder->av;
    AVFrame *source = decoder->frame;
    const char *format_name = av->av_get_pix_fmt_name(source->format);
    if (source->decode_error_flags || source->flags & AV_FRAME_FLAG_CORRUPT || !format_name ||
        source->best_effort_timestamp == AV_NOPTS_VALUE ||
        av->av_frame_get_side_data(source, AV_FRAME_DATA_DISPLAYMATRIX))
        return false;
    AVRational aspect_ratio = av->av_guess_sample_aspect_ratio(decoder->format, decoder->stream, source);
    *frame = (struct video_frame){.width = source->width,
                                  .height = source->height,
                                  .format = rf_pixel_format_find(format_name),
                                  .pixel_aspect_ratio = aspect_ratio.num > 0 ? av_q2d(aspect_ratio) : 1,
                                  .time_seconds =
                                      (double)source->best_effort_timestamp * av_q2d(decoder->stream->time_base)};
    copy_tag(frame->tags.range, av->av_color_range_name(source->color_range));
    copy_tag(frame->tags.matrix, av->av_color_space_name(source->colorspace));
    copy_tag(frame->tags.primaries, av->av_color_primaries_name(source->color_primaries));
    copy_tag(frame->tags.transfer, av->av_color_transfer_name(source->color_trc));
    for (size_t i = 0; i < ARRAY_SIZE(frame->borrowed_planes); i++)
        frame->borrowed_planes[i] = (struct video_plane){.samples = source->data[i], .stride = source->linesize[i]};
    return frame->format;
}

enum libav_status rf_libav_decoder_read_frame(struct libav_decoder *decoder, struct video_frame *frame) {
    int result = 0;
    while ((result = decoder->av.avcodec_receive_frame(decoder->codec, decoder->frame)) == AVERROR(EAGAIN))
        if (!send_next_packet(decoder))
            return LIBAV_DECLINED;
    if (logged_error_count != decoder->initial_error_count)
        return LIBAV_DECLINED;
    if (result == AVERROR_EOF)
        return LIBAV_END;
    return result >= 0 && describe_frame(decoder, frame) ? LIBAV_FRAME : LIBAV_DECLINED;
}

double rf_libav_decoder_get_frame_rate(const struct libav_decoder *decoder) {
    AVRational rate = decoder->av.av_guess_frame_rate(decoder->format, decoder->stream, nullptr);
    return rate.den > 0 ? av_q2d(rate) : 0;
}

void rf_libav_decoder_destroy(struct libav_decoder *decoder) {
    if (!decoder)
        return;
    decoder->av.av_frame_free(&decoder->frame);
    decoder->av.av_packet_free(&decoder->packet);
    decoder->av.avcodec_free_context(&decoder->codec);
    decoder->av.avformat_close_input(&decoder->format);
    free(decoder);
}
