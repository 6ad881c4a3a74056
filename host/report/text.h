/* Numbers as people read them. Each function returns its text by value, for use in one printf. */
#ifndef IRB_REPORT_TEXT_H
#define IRB_REPORT_TEXT_H

#include <glib.h>
#include <stdint.h>

typedef struct irb_figure {
    char text[40];
} irb_figure;

/* "448,878" */
irb_figure irb_count_figure(uint64_t count);

/* "1.29%", with three significant digits however small it is. NaN gives "-". */
irb_figure irb_percent_figure(double fraction);

/* NaN gives "-". */
irb_figure irb_decimal_figure(double value, int decimals);

/* Consumes `text`, less its last newline, and returns it for the caller to free(). */
char *irb_text_finish(GString *text);

#endif
