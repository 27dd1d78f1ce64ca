#include "glsl/channel_struct.h"

#include <string.h>

static const struct channel_names {
    const char *struct_name, *sampler_name, *index;
} channels[] = {
    {"iCh0", "iChannel0", "0"}, {"iCh1", "iChannel1", "1"}, {"iCh2", "iChannel2", "2"}, {"iCh3", "iChannel3", "3"}};

// The struct's type has no name, so a use that is not a member access is a declaration.
static bool is_implicit(const struct preprocessed_source *source, const char *struct_name) {
    bool is_used = false;
    LIST_FOR_EACH (token, source->tokens) {
        if (strcmp(token->text, struct_name) != 0)
            continue;
        if (strcmp(token[1].text, ".") != 0)
            return false;
        is_used = true;
    }
    return is_used;
}

static void expand_channel(struct preprocessed_source *source, const struct channel_names *channel) {
    static const char *const members[] = {"sampler", "size", "time", "loaded", nullptr};
    const char *const uniforms[] = {channel->sampler_name, "iChannelResolution", "iChannelTime", "rf_channel_loaded"};
    typeof(source->tokens) expanded = {};
    for (size_t i = 0; i <= source->tokens.count; i++) { // with the empty token
        const struct token *token = &source->tokens.items[i];
        int member =
            strcmp(token->text, channel->struct_name) == 0 ? rf_string_find_choice(token[2].text, members) : -1;
        const char *const texts[] = {member < 0 ? token->text : uniforms[member], "[", channel->index, "]"};
        for (size_t t = 0; t < (member > 0 ? ARRAY_SIZE(texts) : 1); t++)
            LIST_PUSH(expanded, (struct token){.text = texts[t], .line = token->line});
        i += member < 0 ? 0 : 2;
    }
    expanded.count--;
    LIST_FREE(source->tokens);
    source->tokens = expanded;
}

void rf_channel_struct_expand_members(struct preprocessed_source *source) {
    for (size_t i = 0; i < ARRAY_SIZE(channels); i++)
        if (is_implicit(source, channels[i].struct_name))
            expand_channel(source, &channels[i]);
}
