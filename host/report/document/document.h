/* A document is a list of blocks, each marked with the formats that show it. A result's code adds
 * blocks and knows no format; text.c, html.c and table.c write them and know no result.
 *
 *     irb_doc_section(doc, "Shifts");
 *     irb_doc_table(doc, "Best shifts", "rr");
 *     IRB_DOC_ROW(doc, "Shift", "Pairs");
 *     IRB_DOC_ROW(doc, "0", COUNT(pairs));
 *
 * Text is copied as it is added, and may be a user's: every writer escapes it. */
#ifndef IRB_REPORT_DOCUMENT_H
#define IRB_REPORT_DOCUMENT_H

#include "base/error.h"
#include "irisbatch/report.h"
#include "report/plot/plot.h"

typedef enum irb_block_kind {
    IRB_BLOCK_HEADING,
    IRB_BLOCK_PARAGRAPH,
    IRB_BLOCK_HEADLINES, /* rows of a name, a figure and a remark */
    IRB_BLOCK_SETTINGS,  /* rows of a name and a value */
    IRB_BLOCK_TABLE,     /* its first row holds the headings */
    IRB_BLOCK_PLOT,
    IRB_BLOCK_PICTURES, /* rows of a JPEG in base 64, a title and a caption */
} irb_block_kind;

typedef struct irb_block {
    irb_block_kind kind;
    int formats; /* of irb_report_format */
    char *text;  /* a heading, a paragraph or a table's caption */
    const irb_plot *plot;

    char *columns;    /* as irb_doc_table takes them */
    char *letters;    /* of the columns that are not left out */
    int width;        /* how many those are */
    GPtrArray *cells; /* row by row */
    size_t offered;   /* cells, counting those left out and those past `most_rows` */

    /* A table that grows with the gallery shows its first rows, and says where the others are. */
    size_t summary_rows, most_rows;
    const char *rest_in;
} irb_block;

enum { IRB_EVERYWHERE = IRB_FORMAT_TEXT | IRB_FORMAT_HTML };

typedef struct irb_document {
    const char *title;
    GStrv advice;
    GPtrArray *blocks, *plots;
    char *footer;
    int formats;   /* given to the blocks that are added next; each section resets it */
    bool for_page; /* if false, what only the page shows may be left out, to save its time */
} irb_document;

void irb_document_free(irb_document *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(irb_document, irb_document_free)

/* Takes over the advice, which may be NULL. */
irb_document *irb_doc_new(const char *title, GStrv advice, const irb_run_info *run);

/* A format that shows nothing of a section leaves out its heading. */
void irb_doc_section(irb_document *doc, const char *heading);

void irb_doc_text(irb_document *doc, const char *format, ...) IRB_PRINTF(2, 3);

/* Consecutive headlines make one block, and so do consecutive settings. */
void irb_doc_headline(irb_document *doc, const char *name, const char *figure, const char *format,
                      ...) IRB_PRINTF(4, 5);
void irb_doc_setting(irb_document *doc, const char *name, const char *format, ...) IRB_PRINTF(3, 4);

/* Starts a table, which is left out unless it gets a row under its headings. `columns` has a letter
 * for each: 'r' for numbers, 'l' for text, 'L' for text that the summary omits, '-' for neither. */
irb_block *irb_doc_table(irb_document *doc, const char *caption, const char *columns);

/* Both add cells to the last table. A row ends when it has one for every letter of `columns`. */
void irb_doc_cells(irb_document *doc, const char *const *cells, size_t count);
#define IRB_DOC_ROW(doc, ...)                         \
    irb_doc_cells(doc, (const char *[]){__VA_ARGS__}, \
                  sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *))

/* Adds a plot for the caller to fill. The page shows it here, and `name` is that of its files. */
irb_plot *irb_doc_plot(irb_document *doc, const char *name, const char *title, const char *caption);

/* A picture of an eye, for the page. Consecutive ones stand side by side. */
void irb_doc_picture(irb_document *doc, GBytes *jpeg, const char *title, const char *caption);

/* As irb_report_text, for any format but JSON. */
char *irb_document_render(const irb_document *document, irb_report_format format,
                          const char *command);

/* For the writers, which get the blocks that their format shows. */

/* `column` counts only the columns that are not left out. */
static inline const char *irb_block_cell(const irb_block *block, size_t row, int column) {
    return block->cells->pdata[row * block->width + column];
}

/* The rows to write, headings included. If any remain, *rest is a sentence to g_free(). */
size_t irb_block_rows(const irb_block *block, irb_report_format format, char **rest);

void irb_write_text(GString *out, const irb_document *doc, const GPtrArray *blocks);
void irb_write_html(GString *out, const irb_document *doc, const GPtrArray *blocks,
                    const char *command);
void irb_write_latex(GString *out, const GPtrArray *blocks);
void irb_write_csv(GString *out, const GPtrArray *blocks);

#endif
