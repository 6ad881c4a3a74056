/* Options' values. GLib's own integer options would read 010 as eight. */
#include <math.h>
#include <string.h>

#include "apps/cli/cli.h"

irb_status cli_count(const char *option, const char *text, int *value, irb_error *error) {
    guint64 parsed;
    if (!text) return IRB_OK;
    if (!g_ascii_string_to_unsigned(text, 10, 0, INT32_MAX, &parsed, NULL))
        return IRB_FAIL(error, IRB_ERROR_USAGE, "%s is '%s'; it must be a whole number, 0 or more",
                        option, text);
    *value = (int)parsed;
    return IRB_OK;
}

irb_status cli_seed(const char *text, uint64_t *seed, irb_error *error) {
    guint64 parsed;
    if (!text) return IRB_OK;
    if (!g_ascii_string_to_unsigned(text, 10, 0, UINT64_MAX, &parsed, NULL))
        return IRB_FAIL(error, IRB_ERROR_USAGE,
                        "--seed is '%s'; it must be a whole number from 0 to 2^64 - 1", text);
    *seed = parsed;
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

irb_status cli_bytes(const char *option, const char *text, uint64_t *value, irb_error *error) {
    static const char units[] = "KMGT";
    if (!text) return IRB_OK;
    char *unit;
    double bytes = g_ascii_strtod(text, &unit);
    bool has_unit = g_regex_match_simple("^[KMGT](i?B)?$", unit, G_REGEX_CASELESS | G_REGEX_RAW, 0);
    if (has_unit)
        bytes = ldexp(bytes, 10 * (int)(strchr(units, g_ascii_toupper(*unit)) - units + 1));
    if (!has_unit || !(bytes >= 1 && bytes < 0x1p63))
        return IRB_FAIL(error, IRB_ERROR_USAGE,
                        "%s is '%s'; it must be a size with its unit, such as 512M or 16G", option,
                        text);
    *value = (uint64_t)bytes;
    return IRB_OK;
}

irb_status cli_shard(const char *text, irb_part_options *part, irb_error *error) {
    if (!text) return IRB_OK;
    g_auto(GStrv) numbers = g_strsplit(text, "/", 2);
    if (g_strv_length(numbers) == 2 && cli_count("", numbers[0], &part->shard, NULL) == IRB_OK &&
        cli_count("", numbers[1], &part->shards, NULL) == IRB_OK && part->shards)
        return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_USAGE, "--shard is '%s'; write it as I/N, such as 3/8", text);
}
