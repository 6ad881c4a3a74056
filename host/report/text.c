#include "report/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

irb_figure irb_count_figure(uint64_t count) {
    irb_figure figure = {{0}};
    char digits[24], *out = figure.text;
    for (int i = 0, length = snprintf(digits, sizeof digits, "%" PRIu64, count); i < length; i++) {
        if (i && (length - i) % 3 == 0) *out++ = ',';
        *out++ = digits[i];
    }
    return figure;
}

irb_figure irb_decimal_figure(double value, int decimals) {
    irb_figure figure = {"-"};
    char format[16];
    snprintf(format, sizeof format, "%%.%df", decimals);
    if (isfinite(value)) g_ascii_formatd(figure.text, sizeof figure.text, format, value);
    return figure;
}

irb_figure irb_percent_figure(double fraction) {
    double percent = 100 * fraction, nearest_end = fmin(fabs(percent), fabs(100 - percent));
    /* Neither a rare error nor a near-perfect rate may round to none or all. */
    int decimals =
        nearest_end > 0 && nearest_end < 1 ? 2 - (int)floor(log10(nearest_end) + 1e-9) : 2;
    irb_figure figure = irb_decimal_figure(percent, decimals);
    if (isfinite(percent)) g_strlcat(figure.text, "%", sizeof figure.text);
    return figure;
}

char *irb_text_finish(GString *text) {
    return g_strchomp(g_string_free(text, FALSE)); /* GLib allocates with malloc */
}
