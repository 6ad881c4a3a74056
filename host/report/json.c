#include "report/json.h"

#include <glib.h>
#include <inttypes.h>
#include <math.h>

json_t *irb_json_figure(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *irb_json_seed(uint64_t seed) {
    return seed <= INT64_MAX ? json_integer((json_int_t)seed) : json_sprintf("%" PRIu64, seed);
}

json_t *irb_json_advice(char **advice) {
    json_t *list = json_array();
    for (char **line = advice; *line; line++) json_array_append_new(list, json_string(*line));
    g_strfreev(advice);
    return list;
}

json_t *irb_json_run(const irb_run_info *run) {
    return json_pack("{ss ss si sf}", "device", run->device, "kernel", run->kernel, "threads",
                     run->threads, "seconds", run->seconds);
}

static char *finish(json_t *root, size_t layout) {
    /* Fifteen digits print a threshold as 0.3 rather than 0.29999999999999999. In ASCII, no name
     * can hold a terminal's control code. */
    char *text = json_dumps(root, layout | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
    json_decref(root);
    return text;
}

char *irb_json_finish(json_t *root) {
    return finish(root, JSON_INDENT(2));
}

char *irb_json_line(json_t *root) {
    return finish(root, 0);
}
