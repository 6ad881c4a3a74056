/* The parts that every page is made of. All text given here is escaped. */
#ifndef IRB_REPORT_HTML_PAGE_H
#define IRB_REPORT_HTML_PAGE_H

#include "base/error.h"
#include "irisbatch/html.h"
#include "report/plot/results.h"

#define COUNT(value) irb_count_figure(value).text
#define PERCENT(value) irb_percent_figure(value).text
#define DECIMAL(value, decimals) irb_decimal_figure(value, decimals).text
#define SHORT(value) irb_short_figure(value, 6).text

typedef struct irb_page {
    GString *html;
    GPtrArray *plots;
    const char *heading;   /* waits for the section's first content */
    const char *unclosed;  /* the end of the table or list in hand, or NULL */
    const char *alignment; /* of that table */
} irb_page;

/* Takes over the plots. `command` may be NULL. */
irb_page irb_page_start(const char *title, const char *command, GPtrArray *plots);

/* Returns the page for the caller to free(). */
char *irb_page_finish(irb_page *page, const irb_run_info *run);

/* A section that gets no content is left out. */
void irb_page_section(irb_page *page, const char *heading);

void irb_page_text(irb_page *page, const char *format, ...) IRB_PRINTF(2, 3);
void irb_page_advice(irb_page *page, const char *text);

/* Consecutive headlines stand side by side, and consecutive settings make one list. */
void irb_page_headline(irb_page *page, const char *name, const char *figure, const char *format,
                       ...) IRB_PRINTF(4, 5);
void irb_page_setting(irb_page *page, const char *name, const char *format, ...) IRB_PRINTF(3, 4);

/* Starts a table. `alignment` has a letter for each column: 'l' for text, 'r' for numbers, or '-'
 * to leave the column out. The headings follow, and each row has as many cells. */
void irb_page_table(irb_page *page, const char *caption, const char *alignment, ...);
void irb_page_row(irb_page *page, ...);

/* Shows the plots whose names begin with any of these prefixes. */
void irb_page_plots(irb_page *page, ...) G_GNUC_NULL_TERMINATED;

/* Two sections of a match's page. */
void irb_page_audit(irb_page *page, const irb_match_result *result);
void irb_page_identification(irb_page *page, const irb_match_result *result);

#endif
