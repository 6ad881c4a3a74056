/* Options' values. GLib's own integer options would read 010 as eight. */
#include <math.h>
#include <string.h>

#include "cli/cli.h"

irb_status cli_count(const char *option, const char *text, int *value, irb_error *error) {
    guint64 parsed;
    if (!text) return IRB_OK;
    if (!g_ascii_string_to_unsigned(text, 10, 0, INT32_MAX, &parsed, NULL))
        return IRB_FAIL(error, IRB_ERROR_USAGE, "%s is '%s'; it must be a whole number, 0 or more",
                        option, text);
    *value = (int)parsed;
    return IRB_OK;
}

irb_status cli_number(const char *option, const char *text, double *value, irb_error *error) {
    if (!text) return IRB_OK;
    char *end;
    *value = g_ascii_strtod(text, &end);
    if (end == text || *end || !isfinite(*value) || *value < 0)
        return IRB_FAIL(error, IRB_ERROR_USAGE,
                        "%s is '%s'; it must be a number, 0 or more, written like 0.5", option,
                        text);
    return IRB_OK;
}

irb_status cli_rotation(const char *text, irb_rotation *rotation, irb_error *error) {
    if (!text) return IRB_OK;
    *rotation = strcmp(text, "whole") == 0 ? IRB_ROTATE_WHOLE : IRB_ROTATE_RINGS;
    if (*rotation == IRB_ROTATE_RINGS && strcmp(text, "rings") != 0)
        return IRB_FAIL(error, IRB_ERROR_USAGE, "--rotate is '%s'; use rings or whole", text);
    return IRB_OK;
}
