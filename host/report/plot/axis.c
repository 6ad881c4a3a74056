#include "report/plot/axis.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/util.h"

enum { MOST_STEPS = 8, MOST_WHOLE_STEPS = 10, FARTHEST_PROBIT = 30 };

static const double slack = 1e-9; /* keeps rounding errors from adding or losing a tick */

void irb_axis_include(irb_axis *axis, double value) {
    if (!isfinite(value) || (axis->scale == IRB_LOG && value <= 0)) return;
    axis->low = axis->has_range ? fmin(axis->low, value) : value;
    axis->high = axis->has_range ? fmax(axis->high, value) : value;
    axis->has_range = true;
}

/* 1, 2 or 5 times a power of ten. */
static double linear_step(const irb_axis *axis) {
    double least =
        (axis->high - axis->low) / (axis->whole ? MOST_WHOLE_STEPS : MOST_STEPS) * (1 - slack);
    double power = pow(10, floor(log10(least))), times = least / power;
    double step = power * (times <= 1 ? 1 : times <= 2 ? 2 : times <= 5 ? 5 : 10);
    return axis->whole ? fmax(step, 1) : step;
}

void irb_axis_round(irb_axis *axis) {
    if (axis->scale == IRB_LOG) {
        axis->low = pow(10, floor(log10(axis->low) + slack));
        axis->high = fmax(pow(10, ceil(log10(axis->high) - slack)), 10 * axis->low);
        return;
    }
    if (axis->high - axis->low < slack) {
        double room = axis->whole ? 1 : 0.01;
        if (axis->low < 1 || axis->whole) axis->high += room;
        if (axis->low > 0 || axis->whole) axis->low -= room;
    }
    double step = linear_step(axis);
    axis->low = step * floor(axis->low / step + slack);
    axis->high = step * ceil(axis->high / step - slack);
    /* Curves often run along 100%, where the frame would hide them. */
    if (axis->percent && axis->high > 1 - slack) axis->high = 1 + 0.03 * (1 - axis->low);
}

void irb_axis_set_categories(irb_axis *axis, const double *values, size_t count) {
    double *sorted = axis->categories = g_memdup2(values, count * sizeof *values);
    qsort(sorted, count, sizeof *sorted, irb_compare_doubles);
    axis->scale = IRB_CATEGORIES;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || sorted[i] != sorted[i - 1]) sorted[axis->category_count++] = sorted[i];
}

/* Copies whole characters, and marks a cut with an ellipsis. */
static void shorten(char *to, size_t room, const char *text, int characters) {
    static const char ellipsis[] = "\u2026";
    const char *end = text;
    for (; *end && characters-- && g_utf8_next_char(end) + sizeof ellipsis <= text + room;)
        end = g_utf8_next_char(end);
    g_snprintf(to, room, "%.*s%s", (int)(end - text), text, *end ? ellipsis : "");
}

void irb_axis_set_names(irb_axis *axis, const char *label, const char *const *names, size_t count) {
    shorten(axis->label, sizeof axis->label, label, sizeof axis->label);
    axis->scale = IRB_CATEGORIES;
    axis->category_count = count;
    axis->categories = g_new(double, count);
    axis->names = g_new0(char *, count + 1);
    for (size_t i = 0; i < count; i++) {
        axis->categories[i] = (double)i;
        axis->names[i] = g_strdup(names[i]);
    }
}

/* The normal deviate below which lies this share, by bisection. */
static double probit(double share) {
    if (share > 0.5) return -probit(1 - share);
    double low = -FARTHEST_PROBIT, high = 0;
    while (high - low > slack) {
        double middle = (low + high) / 2;
        *(erfc(-middle / G_SQRT2) / 2 < share ? &low : &high) = middle;
    }
    return high;
}

static double transformed(irb_scale scale, double value) {
    return scale == IRB_LOG ? log10(value) : scale == IRB_PROBIT ? probit(value) : value;
}

double irb_axis_position(const irb_axis *axis, double value) {
    if (axis->scale == IRB_CATEGORIES) {
        const double *found = bsearch(&value, axis->categories, axis->category_count, sizeof value,
                                      irb_compare_doubles);
        return (found - axis->categories + 0.5) / axis->category_count;
    }
    double low = transformed(axis->scale, axis->low), high = transformed(axis->scale, axis->high);
    return (transformed(axis->scale, value) - low) / (high - low);
}

/* Ticks are offered most wanted first, and each takes a label if there is still room for one. */
typedef struct {
    const irb_axis *axis;
    double length;
    bool upright;
    GArray *ticks;
} ruler;

static double room_for(const ruler *r, const irb_tick *tick) {
    double digits = r->upright ? 1.4 : strlen(tick->label.text) + (tick->exponent ? 2 : 0);
    return (digits + 0.8) / r->length;
}

static void offer(ruler *r, double value, irb_tick tick) {
    tick.position = irb_axis_position(r->axis, value);
    if (tick.position < -1e-6 || tick.position > 1 + 1e-6) return;
    for (guint i = 0; i < r->ticks->len && *tick.label.text; i++) {
        const irb_tick *other = &g_array_index(r->ticks, irb_tick, i);
        double needed = (room_for(r, &tick) + room_for(r, other)) / 2;
        if (*other->label.text && fabs(tick.position - other->position) < needed)
            *tick.label.text = '\0';
    }
    g_array_append_val(r->ticks, tick);
}

static double as_shown(const irb_axis *axis, double value) {
    return axis->percent ? 100 * value : value;
}

static void offer_number(ruler *r, double value) {
    offer(r, value, (irb_tick){.label = irb_short_figure(as_shown(r->axis, value), 6)});
}

static void offer_power(ruler *r, int power) {
    int exponent = power + (r->axis->percent ? 2 : 0);
    if (exponent < -3)
        offer(r, pow(10, power), (irb_tick){.label = {"10"}, .exponent = exponent});
    else
        offer_number(r, pow(10, power));
}

static void linear_ticks(ruler *r) {
    const irb_axis *axis = r->axis;
    double step = linear_step(axis);
    int decimals = (int)fmax(0, -floor(log10(as_shown(axis, step)) + slack));
    for (long i = lround(floor(axis->low / step)); i <= lround(axis->high / step); i++)
        offer(r, i * step,
              (irb_tick){.label = irb_decimal_figure(as_shown(axis, i * step), decimals)});
}

static void log_ticks(ruler *r) {
    int first = (int)floor(log10(r->axis->low)), last = (int)ceil(log10(r->axis->high));
    for (int power = last; power >= first; power--) offer_power(r, power);
    for (int power = first; power < last && last - first <= MOST_STEPS; power++)
        for (int times = 2; times < 10; times++) offer(r, times * pow(10, power), (irb_tick){0});
}

static void probit_ticks(ruler *r) {
    static const double between[] = {0.5, 0.9, 0.99, 0.2, 0.8, 0.05, 0.95, 0.02, 0.005, 0.002};
    for (int power = -1; power >= floor(log10(r->axis->low)); power--) offer_power(r, power);
    for (size_t i = 0; i < G_N_ELEMENTS(between); i++) offer_number(r, between[i]);
}

static void category_ticks(ruler *r) {
    size_t count = r->axis->category_count, stride = 1 + count / 14;
    for (size_t i = 0; i < count; i += stride) {
        double value = r->axis->categories[i];
        offer(r, value, (irb_tick){.label = irb_short_figure(value, 4)});
    }
}

/* None may go without its label, so the drawing makes room for them. */
static void name_ticks(ruler *r) {
    enum { LONGEST_NAME = 18 };
    for (size_t i = 0; i < r->axis->category_count; i++) {
        irb_tick tick = {.position = irb_axis_position(r->axis, (double)i)};
        shorten(tick.label.text, sizeof tick.label.text, r->axis->names[i], LONGEST_NAME);
        g_array_append_val(r->ticks, tick);
    }
}

GArray *irb_axis_ticks(const irb_axis *axis, double length, bool upright) {
    ruler r = {axis, length, upright, g_array_new(FALSE, FALSE, sizeof(irb_tick))};
    switch (axis->scale) {
    case IRB_LINEAR: linear_ticks(&r); break;
    case IRB_LOG: log_ticks(&r); break;
    case IRB_PROBIT: probit_ticks(&r); break;
    case IRB_CATEGORIES: (axis->names ? name_ticks : category_ticks)(&r); break;
    }
    return r.ticks;
}
