#include "base/settings.h"

#include <string.h>

#include "base/string_utils.h"

const struct setting *rf_settings_find(const struct settings *settings, const char *name) {
    LIST_FOR_EACH (setting, *settings)
        if (strcmp(setting->name, name) == 0)
            return setting;
    return nullptr;
}

void rf_settings_set_value(struct settings *settings, const char *name, const char *value, bool from_unknown_flag) {
    const struct setting *found = rf_settings_find(settings, name);
    struct setting *setting = found ? settings->items + (found - settings->items)
                                    : LIST_ADD(*settings, (struct setting){.name = rf_string_duplicate(name)});
    free(setting->value);
    setting->value = value ? rf_string_duplicate(value) : nullptr;
    setting->from_unknown_flag = from_unknown_flag;
}

void rf_settings_finish(struct settings *settings) {
    LIST_FOR_EACH (setting, *settings) {
        free(setting->name);
        free(setting->value);
    }
    LIST_FREE(*settings);
}
