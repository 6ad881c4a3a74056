#include "apps/cli/ising.h"

#include <math.h>
#include <string.h>

enum { LONGEST_RANGE = 10000 };

/* A decimal, a quotient or a percentage; NaN for anything else. */
static double parse_number(const char *text) {
    char *end;
    double value = g_ascii_strtod(text, &end);
    if (end == text) return NAN;
    if (*end == '/') {
        value /= g_ascii_strtod(end + 1, &end);
    } else if (*end == '%') {
        value /= 100;
        end++;
    }
    return *end || !isfinite(value) ? NAN : value;
}

/* A number, or FIRST:LAST:STEP. */
static bool append_item(const char *item, GArray *values) {
    g_auto(GStrv) parts = g_strsplit(item, ":", -1);
    if (g_strv_length(parts) != 3) {
        double value = parse_number(item);
        g_array_append_val(values, value);
        return !isnan(value);
    }
    double first = parse_number(parts[0]), step = parse_number(parts[2]);
    double steps = floor((parse_number(parts[1]) - first) / step + 1e-9);
    if (!(steps >= 0 && steps < LONGEST_RANGE)) return false;
    for (int i = 0; i <= steps; i++) {
        /* So that the third of 0.1:1:0.1 is the 0.3 that one would type. */
        double value = round((first + i * step) * 1e15) / 1e15;
        g_array_append_val(values, value);
    }
    return true;
}

irb_status cli_ising_list(const char *option, char *const *words, GArray *values,
                          irb_error *error) {
    for (; words && *words; words++) {
        g_auto(GStrv) items = g_strsplit(*words, ",", -1);
        bool understood = *items != NULL;
        for (char **item = items; *item; item++) understood &= append_item(*item, values);
        if (!understood)
            return IRB_FAIL(error, IRB_ERROR_USAGE,
                            "%s takes numbers such as 0.25,1/6 or FIRST:LAST:STEP, not '%s'",
                            option, *words);
    }
    return IRB_OK;
}

static irb_status read_number(const char *option, char *const *words, double *value,
                              irb_error *error) {
    if (!words) return IRB_OK;
    if (words[1]) return IRB_FAIL(error, IRB_ERROR_USAGE, "%s may be given only once here", option);
    *value = parse_number(*words);
    if (!isnan(*value)) return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_USAGE, "%s takes one number, such as 0.25 or 1/6, not '%s'",
                    option, *words);
}

static irb_status read_method(const char *name, irb_ising_method *method, irb_error *error) {
    if (!name) return IRB_OK;
    for (*method = 0; *method < IRB_ISING_METHODS; ++*method)
        if (strcmp(name, irb_ising_method_name(*method)) == 0) return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_USAGE,
                    "unknown method '%s'; use checkerboard, random-site or exact", name);
}

irb_status cli_ising_options(const cli_ising_given *given, irb_ising_options *options,
                             irb_error *error) {
    if (given->seed_mask && given->fraction)
        return IRB_FAIL(error, IRB_ERROR_USAGE,
                        "--seed-mask and --fraction both choose the seeds; give one of them");
    IRB_TRY(read_number("--fraction", given->fraction, &options->fraction, error));
    IRB_TRY(read_number("--jv", given->jv, &options->jv, error));
    IRB_TRY(read_number("--jh", given->jh, &options->jh, error));
    IRB_TRY(read_method(given->method, &options->method, error));
    IRB_TRY(cli_count("--repeats", given->repeats, &options->repeats, error));
    IRB_TRY(cli_count("--snapshots", given->snapshots, &options->snapshots, error));
    IRB_TRY(cli_count("--interval", given->interval, &options->interval, error));
    return cli_seed(given->seed, &options->seed, error);
}

irb_status cli_ising_load(const cli *invocation, const char *path, const char *seed_mask_path,
                          irb_gallery **gallery, uint8_t **seed_mask, irb_error *error) {
    IRB_TRY(irb_gallery_load(path, &invocation->load, gallery, error));
    if (!seed_mask_path) return IRB_OK;
    return irb_ising_load_seed_mask(seed_mask_path, irb_gallery_shape(*gallery), seed_mask, error);
}
