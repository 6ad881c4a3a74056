/* Draws a plot with attributes alone and no style sheet, which keeps it whole in drawing programs
 * and in LaTeX's converters. The legend goes above the frame, where it can cover nothing. */
#include <math.h>
#include <string.h>

#include "report/plot/plot.h"

#define PUT(...) g_string_append_printf(c->out, __VA_ARGS__)
#define PX(value) irb_short_figure(round(10.0 * (value)) / 10, 6).text

/* In pixels. Scaled to a column of 3.5 inches, the text is 7 points high. */
enum { WIDTH = 460, FRAME_HEIGHT = 260, FONT = 13, LINE = 18, SWATCH = 30 };
enum { LEFT = 64, RIGHT = 18, RIGHT_WITH_COLOURS = 84, BOTTOM = 46, TOP = 8 };

static const double digit_width = 0.556 * FONT; /* in Helvetica */

typedef struct {
    GString *out;
    const irb_plot *plot;
    double left, top, width; /* of the frame */
    int slant;               /* of the names under it, in degrees */
    double depth;            /* the height that this takes */
} canvas;

static double x_at(const canvas *c, double position) {
    return c->left + position * c->width;
}

static double y_at(const canvas *c, double position) {
    return c->top + (1 - position) * FRAME_HEIGHT;
}

/* What lies far outside the frame is brought nearer, though not into it. */
static double place(const irb_axis *axis, double value) {
    double position = irb_axis_position(axis, value);
    return CLAMP(position, -0.1, 1.1);
}

static double x_of(const canvas *c, double value) {
    return x_at(c, place(&c->plot->x, value));
}

static double y_of(const canvas *c, double value) {
    return y_at(c, place(&c->plot->y, value));
}

static void put_escaped(canvas *c, const char *text) {
    g_autofree char *escaped = irb_markup_text(text);
    g_string_append(c->out, escaped);
}

static void put_text(canvas *c, double x, double y, const char *attributes, const char *text) {
    PUT("<text x=\"%s\" y=\"%s\"%s>", PX(x), PX(y), attributes);
    put_escaped(c, text);
    PUT("</text>\n");
}

/* Each leaves its element open, for the caller to add the paint. */
static void open_line(canvas *c, double x, double y, double across, double down) {
    PUT("<path d=\"M%s %sl%s %s\"", PX(x), PX(y), PX(across), PX(down));
}

static void open_rectangle(canvas *c, double x, double y, double width, double height) {
    PUT("<rect x=\"%s\" y=\"%s\" width=\"%s\" height=\"%s\"", PX(x), PX(y), PX(width), PX(height));
}

/* From Okabe and Ito's palette for colour-blind readers, less the yellow that vanishes in print. */
static const char *colour_of(int pen) {
    static const char *const colours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                          "#e69f00", "#56b4e9", "#555555"};
    return pen < 0 ? "#000000" : colours[pen % G_N_ELEMENTS(colours)];
}

static const char *dashes_of(int pen) {
    static const char *const dashes[] = {"none", "7 3",         "2 2",    "9 3 2 3",
                                         "14 4", "8 2 2 2 2 2", "4 4 1 4"};
    int count = G_N_ELEMENTS(dashes);
    return pen == IRB_GUIDE_PEN ? "1 3" : pen < 0 ? "none" : dashes[(pen + pen / count) % count];
}

/* Closes an open line or rectangle. */
static void paint(canvas *c, const irb_series *series) {
    const char *colour = colour_of(series->pen);
    bool bars = series->form == IRB_BARS;
    if (bars)
        PUT(" fill=\"%s\" fill-opacity=\"%s\"", colour, series->pen ? "0.12" : "0.35");
    else
        PUT(" fill=\"none\"");
    PUT(" stroke=\"%s\" stroke-width=\"%s\" stroke-dasharray=\"%s\"/>\n", colour,
        series->thin ? "0.9"
        : bars       ? "1.2"
                     : "2",
        bars && series->pen ? "4 1.5" : dashes_of(series->pen));
}

static void put_dot(canvas *c, double x, double y, int pen) {
    PUT("<circle cx=\"%s\" cy=\"%s\" r=\"3.5\" fill=\"%s\" stroke=\"#ffffff\"/>\n", PX(x), PX(y),
        colour_of(pen));
}

static void draw_line(canvas *c, const irb_series *series) {
    PUT("<path d=\"");
    for (guint i = 0; i < series->points->len; i++) {
        const irb_plot_point *point = irb_series_point(series, i);
        PUT("%c%s %s", i ? 'L' : 'M', PX(x_of(c, point->x)), PX(y_of(c, point->y)));
    }
    PUT("\"");
    paint(c, series);
}

static void draw_bars(canvas *c, const irb_series *series) {
    double half = series->bar_width / 2, ground = y_of(c, 0);
    PUT("<path d=\"M%s %s", PX(x_of(c, irb_series_point(series, 0)->x - half)), PX(ground));
    for (guint i = 0; i < series->points->len; i++) {
        const irb_plot_point *point = irb_series_point(series, i);
        PUT("V%sH%s", PX(y_of(c, point->y)), PX(x_of(c, point->x + half)));
    }
    PUT("V%s\"", PX(ground));
    paint(c, series);
}

/* From yellow through green to dark blue. It darkens all the way, so it also reads in grey. */
static irb_figure shade(double position) {
    static const int stops[][3] = {
        {253, 235, 120}, {120, 204, 110}, {36, 148, 140}, {52, 88, 140}, {46, 20, 84}};
    double along = CLAMP(position, 0, 1) * (G_N_ELEMENTS(stops) - 1);
    int stop = MIN((int)along, (int)G_N_ELEMENTS(stops) - 2);
    irb_figure colour = {"#"};
    for (int i = 0; i < 3; i++) {
        double level = stops[stop][i] + (along - stop) * (stops[stop + 1][i] - stops[stop][i]);
        g_snprintf(colour.text + 1 + 2 * i, 3, "%02x", (int)lround(level));
    }
    return colour;
}

/* Without its sign. */
static irb_figure percentage(double fraction) {
    irb_figure figure = fraction == 0 ? (irb_figure){"0"} : irb_percent_figure(fraction);
    figure.text[strcspn(figure.text, "%")] = '\0';
    return figure;
}

static void draw_cell(canvas *c, const irb_series *series, const irb_plot_point *point) {
    double width = c->width / c->plot->x.category_count;
    double height = (double)FRAME_HEIGHT / c->plot->y.category_count;
    double x = x_of(c, point->x), y = y_of(c, point->y);
    open_rectangle(c, x - width / 2, y - height / 2, width, height);
    if (series->form == IRB_BOXES) {
        paint(c, series);
        return;
    }
    double position = irb_axis_position(&c->plot->detail, point->detail);
    irb_figure colour = isnan(position) ? (irb_figure){"#ffffff"} : shade(position);
    PUT(" fill=\"%s\" stroke=\"%s\" stroke-width=\"0.5\"/>\n", colour.text, colour.text);
    irb_figure number =
        c->plot->detail.percent ? percentage(point->detail) : irb_decimal_figure(point->detail, 3);
    if (width < 5.8 * MAX(strlen(number.text), 5) || height < 12) return; /* too small for it */
    put_text(c, x, y + 3.5,
             position > 0.5 ? " font-size=\"10\" text-anchor=\"middle\" fill=\"#ffffff\""
                            : " font-size=\"10\" text-anchor=\"middle\"",
             number.text);
}

static bool has_dots(const irb_series *series) {
    return series->form == IRB_DOTS || series->form == IRB_JOINED_DOTS;
}

static void draw_series(canvas *c, const irb_series *series) {
    if (!series->points->len) return;
    PUT("<g clip-path=\"url(#frame-%s)\">\n", c->plot->name);
    if (series->form == IRB_BARS) draw_bars(c, series);
    if (series->form == IRB_LINE || series->form == IRB_JOINED_DOTS) draw_line(c, series);
    PUT("</g>\n");
    for (guint i = 0; i < series->points->len; i++) {
        const irb_plot_point *point = irb_series_point(series, i);
        if (series->form == IRB_HEAT_MAP || series->form == IRB_BOXES) draw_cell(c, series, point);
        if (!has_dots(series)) continue;
        double x = place(&c->plot->x, point->x), y = place(&c->plot->y, point->y);
        if (fmax(fabs(x - 0.5), fabs(y - 0.5)) < 0.501)
            put_dot(c, x_at(c, x), y_at(c, y), series->pen);
    }
}

static void put_tick_label(canvas *c, double x, double y, const char *anchor,
                           const irb_tick *tick) {
    const char *text = tick->label.text;
    if (!*text) return;
    PUT("<text x=\"%s\" y=\"%s\" text-anchor=\"%s\">%s", PX(x), PX(y), anchor,
        *text == '-' ? "\u2212" : "");
    put_escaped(c, text + (*text == '-'));
    if (tick->exponent) PUT("<tspan dy=\"-5\" font-size=\"10\">\u2212%d</tspan>", -tick->exponent);
    PUT("</text>\n");
}

static void draw_x_axis(canvas *c) {
    double bottom = y_at(c, 0);
    g_autoptr(GArray) ticks = irb_axis_ticks(&c->plot->x, c->width / digit_width, false);
    for (guint i = 0; i < ticks->len; i++) {
        const irb_tick *tick = &g_array_index(ticks, irb_tick, i);
        double x = x_at(c, tick->position);
        open_line(c, x, bottom, 0, *tick->label.text ? 5 : 2.5);
        PUT(" stroke=\"#000000\" stroke-width=\"0.8\"/>\n");
        if (!*tick->label.text) continue;
        open_line(c, x, bottom, 0, -FRAME_HEIGHT);
        PUT(" stroke=\"#e6e6e6\"/>\n");
        if (c->slant) {
            PUT("<g transform=\"translate(%s %s) rotate(-%d)\">", PX(x + 4), PX(bottom + 12),
                c->slant);
            put_tick_label(c, 0, 0, "end", tick);
            PUT("</g>\n");
        } else {
            put_tick_label(c, x, bottom + 19, "middle", tick);
        }
    }
    put_text(c, x_at(c, 0.5), bottom + c->depth + BOTTOM - 8, " text-anchor=\"middle\"",
             c->plot->x.label);
}

/* `side` is -1 for an axis that faces left, and 1 for the colours', which faces right. */
static void draw_upright_axis(canvas *c, const irb_axis *axis, double x, int side) {
    g_autoptr(GArray) ticks = irb_axis_ticks(axis, FRAME_HEIGHT / digit_width, true);
    for (guint i = 0; i < ticks->len; i++) {
        const irb_tick *tick = &g_array_index(ticks, irb_tick, i);
        double y = y_at(c, tick->position);
        open_line(c, x, y, side * (*tick->label.text ? 5 : 2.5), 0);
        PUT(" stroke=\"#000000\" stroke-width=\"0.8\"/>\n");
        put_tick_label(c, x + 7 * side, y + 4.5, side < 0 ? "end" : "start", tick);
        if (!*tick->label.text || side > 0) continue;
        open_line(c, x, y, c->width, 0);
        PUT(" stroke=\"#e6e6e6\"/>\n");
    }
    put_text(c, -y_at(c, 0.5), side < 0 ? FONT + 1 : WIDTH - 5,
             " transform=\"rotate(-90)\" text-anchor=\"middle\"", axis->label);
}

static void draw_colour_bar(canvas *c) {
    enum { SHADES = 52, GAP = 8, THICKNESS = 10 };
    double x = x_at(c, 1) + GAP;
    for (int i = SHADES; i > 0; i--) { /* each covers the foot of the last, which leaves no seams */
        double height = (double)FRAME_HEIGHT * i / SHADES;
        open_rectangle(c, x, y_at(c, 0) - height, THICKNESS, height);
        PUT(" fill=\"%s\"/>\n", shade((i - 0.5) / SHADES).text);
    }
    draw_upright_axis(c, &c->plot->detail, x + THICKNESS, 1);
}

static const irb_series mark_style = {.form = IRB_LINE, .pen = IRB_GUIDE_PEN, .thin = true};

/* Near enough for a legend, in Helvetica. */
static double text_width(const char *text) {
    double digits = 0;
    for (; *text; text = g_utf8_next_char(text))
        digits += strchr(" ,./-fijlrt", *text) ? 0.52 : strchr("%mwDEHNR", *text) ? 1.4 : 1;
    return digits * digit_width;
}

/* Draws one entry at (*x, *y), or on the next line if it must, and moves past it. */
static void draw_key(canvas *c, const irb_series *series, const char *text, double *x, double *y) {
    double width = SWATCH + 5 + text_width(text);
    if (*x > LEFT && *x + width > WIDTH - 6) *x = LEFT, *y += LINE;
    if (series->form == IRB_BARS || series->form == IRB_BOXES)
        open_rectangle(c, *x + 6, *y - 10, SWATCH - 6, 11);
    else if (series->form != IRB_DOTS)
        open_line(c, *x, *y - 4.5, SWATCH, 0);
    if (series->form != IRB_DOTS) paint(c, series);
    if (has_dots(series)) put_dot(c, *x + SWATCH / 2.0, *y - 4.5, series->pen);
    put_text(c, *x + SWATCH + 5, *y, "", text);
    *x += 1.1 * width + 8; /* with room for a wider font */
}

/* Returns the y of its last line. */
static double draw_legend(canvas *c) {
    double x = LEFT, y = TOP + FONT;
    for (guint s = 0; s < c->plot->series->len; s++) {
        const irb_series *series = c->plot->series->pdata[s];
        g_autofree char *text =
            g_strconcat(series->name, *series->remark ? ", " : "", series->remark, NULL);
        if (series->form != IRB_HEAT_MAP) draw_key(c, series, text, &x, &y);
    }
    if (*c->plot->mark.label) draw_key(c, &mark_style, c->plot->mark.label, &x, &y);
    return y;
}

static void draw_frame(canvas *c) {
    const irb_plot *plot = c->plot;
    PUT("<clipPath id=\"frame-%s\">", plot->name);
    open_rectangle(c, c->left - 1, c->top - 1, c->width + 2, FRAME_HEIGHT + 2);
    PUT("/></clipPath>\n");
    draw_x_axis(c);
    draw_upright_axis(c, &plot->y, c->left, -1);
    if (*plot->detail.label) draw_colour_bar(c);
    open_rectangle(c, c->left, c->top, c->width, FRAME_HEIGHT);
    PUT(" fill=\"none\" stroke=\"#000000\" stroke-width=\"0.8\"/>\n");

    for (guint s = 0; s < plot->series->len; s++) draw_series(c, plot->series->pdata[s]);
    if (*plot->mark.label) {
        open_line(c, x_of(c, plot->mark.x), c->top, 0, FRAME_HEIGHT);
        paint(c, &mark_style);
    }
    if (plot->note) put_text(c, x_at(c, 0.5), y_at(c, 0.5), " text-anchor=\"middle\"", plot->note);
}

static double widest_label(const irb_axis *axis) {
    g_autoptr(GArray) ticks = irb_axis_ticks(axis, FRAME_HEIGHT / digit_width, true);
    double widest = 0;
    for (guint i = 0; i < ticks->len; i++)
        widest = fmax(widest, 1.15 * text_width(g_array_index(ticks, irb_tick, i).label.text));
    return widest;
}

/* Leaves room for names, and for the long numbers of small rates beside the colours. */
static void place_frame(canvas *c) {
    const irb_plot *plot = c->plot;
    double right = RIGHT;
    if (*plot->detail.label) right = fmax(RIGHT_WITH_COLOURS, widest_label(&plot->detail) + 46);
    c->left = plot->y.names ? fmax(LEFT, widest_label(&plot->y) + 2 * FONT + 4) : LEFT;
    c->width = WIDTH - c->left - right;
    if (!plot->x.names) return;
    double name = widest_label(&plot->x), room = c->width / plot->x.category_count;
    c->slant = name <= room ? 0 : room > 2 * FONT ? 45 : 90;
    c->depth = name * sin(c->slant * G_PI / 180);
}

void irb_plot_svg(GString *out, const irb_plot *plot) {
    g_autoptr(GString) body = g_string_new(NULL);
    canvas *c = &(canvas){.out = body, .plot = plot};
    place_frame(c);
    c->top = draw_legend(c) + 12;
    draw_frame(c);

    int height = (int)(c->top + c->depth) + FRAME_HEIGHT + BOTTOM;
    c->out = out;
    PUT("<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" width=\"%d\" height=\"%d\" "
        "viewBox=\"0 0 %d %d\" font-family=\"Helvetica, Arial, sans-serif\" font-size=\"%d\" "
        "stroke-linejoin=\"round\">\n<title>",
        WIDTH, height, WIDTH, height, FONT);
    put_escaped(c, plot->title);
    PUT("</title>\n");
    open_rectangle(c, 0, 0, WIDTH, height);
    PUT(" fill=\"#ffffff\"/>\n%s</svg>\n", body->str);
}
