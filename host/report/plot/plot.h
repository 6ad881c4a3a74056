/* A plot as plain data, which svg.c draws and files.c tabulates. */
#ifndef IRB_REPORT_PLOT_PLOT_H
#define IRB_REPORT_PLOT_PLOT_H

#include "report/plot/axis.h"

typedef struct irb_plot_point {
    double x, y, detail; /* `detail` is NaN where the point has none */
} irb_plot_point;

typedef enum irb_form {
    IRB_LINE,
    IRB_DOTS,
    IRB_JOINED_DOTS,
    IRB_BARS,     /* evenly spaced and touching */
    IRB_HEAT_MAP, /* cells on two axes of categories, coloured by their detail */
    IRB_BOXES,    /* frames around such cells */
} irb_form;

/* Pens from 0 up differ in both colour and dashes. */
enum { IRB_BLACK_PEN = -1, IRB_GUIDE_PEN = -2 };

typedef struct irb_series {
    char name[64];
    char remark[64]; /* follows the name in the legend */
    irb_form form;
    int pen;
    bool thin;
    double bar_width;
    GArray *points; /* of irb_plot_point */
} irb_series;

typedef struct irb_plot {
    char name[48]; /* of its files */
    char title[80];
    const char *caption;
    const char *note; /* written across a frame that shows no data; or NULL */
    irb_axis x, y;
    irb_axis detail; /* a further column of the data, if it names one; the colours of cells */
    GPtrArray *series;
    struct {
        double x;
        char label[64]; /* empty for no mark */
    } mark;             /* a vertical line */
} irb_plot;

irb_plot *irb_plot_new(const char *name, const char *title, const char *caption);
void irb_plot_free(irb_plot *plot);

/* The series belongs to the plot. */
irb_series *irb_series_add(irb_plot *plot, const char *name, irb_form form, int pen);

static inline void irb_point_add(irb_series *series, double x, double y, double detail) {
    irb_plot_point point = {x, y, detail};
    g_array_append_val(series->points, point);
}

static inline const irb_plot_point *irb_series_point(const irb_series *series, size_t index) {
    return &g_array_index(series->points, irb_plot_point, index);
}

/* Widens the axes to round numbers around every point and the mark. */
void irb_plot_fit(irb_plot *plot);

/* Appends an <svg> element, which serves both in a page and as a file. */
void irb_plot_svg(GString *out, const irb_plot *plot);

/* Writes both files of every plot to a folder, or none of them. */
irb_status irb_plots_save(const GPtrArray *plots, const char *folder, irb_error *error);

#endif
