/* Scales, their ranges and their ticks. */
#ifndef IRB_REPORT_PLOT_AXIS_H
#define IRB_REPORT_PLOT_AXIS_H

#include <stdbool.h>

#include "report/text.h"

typedef enum irb_scale { IRB_LINEAR, IRB_LOG, IRB_PROBIT, IRB_CATEGORIES } irb_scale;

typedef struct irb_axis {
    char label[48];     /* on the picture */
    const char *column; /* in the table */
    irb_scale scale;
    bool percent; /* its values are fractions, and its ticks percentages */
    bool whole;   /* its ticks are whole numbers */
    bool has_range;
    double low, high;
    double *categories; /* ascending; they get equal room */
    size_t category_count;
    GStrv names; /* if the categories are 0, 1, 2 and so on, and stand for these */
} irb_axis;

/* Widens the range to hold the value, if the scale has a place for it. */
void irb_axis_include(irb_axis *axis, double value);

/* Widens a linear or logarithmic range to round numbers, and to some length if it has none. */
void irb_axis_round(irb_axis *axis);

/* Makes it an axis of these values, in any order and perhaps repeated. */
void irb_axis_set_categories(irb_axis *axis, const double *values, size_t count);

/* Makes it an axis of named categories. The texts may be a user's. */
void irb_axis_set_names(irb_axis *axis, const char *label, const char *const *names, size_t count);

/* From 0 at the low end to 1 at the high one. A rate of 0 is far outside a log or probit axis. */
double irb_axis_position(const irb_axis *axis, double value);

typedef struct irb_tick {
    double position;
    irb_figure label; /* empty for a minor tick */
    int exponent;     /* if not 0, it is set above the label, which is "10" */
} irb_tick;

/* Of irb_tick, for an axis as long as `length` digits of its labels are wide. */
GArray *irb_axis_ticks(const irb_axis *axis, double length, bool upright);

#endif
