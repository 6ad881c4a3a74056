#include "report/document/document.h"

#include <string.h>

static void block_free(void *item) {
    irb_block *block = item;
    g_ptr_array_unref(block->cells);
    g_free(block->columns);
    g_free(block->letters);
    g_free(block->text);
    g_free(block);
}

irb_document *irb_doc_new(const char *title, GStrv advice, const irb_run_info *run) {
    irb_document *doc = g_new(irb_document, 1);
    *doc = (irb_document){.title = title,
                          .advice = advice ? advice : g_new0(char *, 1),
                          .blocks = g_ptr_array_new_with_free_func(block_free),
                          .plots = g_ptr_array_new_with_free_func((GDestroyNotify)irb_plot_free),
                          .footer =
                              g_strdup_printf("irisbatch %s took %s s on %s (%s).", irb_version(),
                                              DECIMAL(run->seconds, 3), run->device, run->kernel),
                          .formats = IRB_EVERYWHERE,
                          .for_page = true};
    return doc;
}

void irb_document_free(irb_document *document) {
    if (!document) return;
    g_strfreev(document->advice);
    g_ptr_array_unref(document->blocks);
    g_ptr_array_unref(document->plots);
    g_free(document->footer);
    g_free(document);
}

/* Takes over `text`. */
static irb_block *add_block(irb_document *doc, irb_block_kind kind, char *text,
                            const char *columns) {
    irb_block *block = g_new(irb_block, 1);
    *block = (irb_block){.kind = kind,
                         .formats = doc->formats,
                         .text = text,
                         .columns = g_strdup(columns),
                         .letters = g_strdup(columns),
                         .cells = g_ptr_array_new_with_free_func(g_free),
                         .summary_rows = SIZE_MAX,
                         .most_rows = SIZE_MAX};
    for (; *columns; columns++)
        if (*columns != '-') block->letters[block->width++] = *columns;
    g_ptr_array_add(doc->blocks, block);
    return block;
}

static irb_block *last_block(const irb_document *doc) {
    return doc->blocks->len ? doc->blocks->pdata[doc->blocks->len - 1] : NULL;
}

void irb_doc_section(irb_document *doc, const char *heading) {
    doc->formats = IRB_EVERYWHERE;
    add_block(doc, IRB_BLOCK_HEADING, g_strdup(heading), "");
}

void irb_doc_text(irb_document *doc, const char *format, ...) {
    va_list values;
    va_start(values, format);
    add_block(doc, IRB_BLOCK_PARAGRAPH, g_strdup_vprintf(format, values), "");
    va_end(values);
}

irb_block *irb_doc_table(irb_document *doc, const char *caption, const char *columns) {
    return add_block(doc, IRB_BLOCK_TABLE, g_strdup(caption), columns);
}

void irb_doc_cells(irb_document *doc, const char *const *cells, size_t count) {
    irb_block *block = last_block(doc);
    size_t columns = strlen(block->columns);
    for (size_t i = 0; i < count; i++, block->offered++)
        if (block->columns[block->offered % columns] != '-' &&
            block->offered / columns <= block->most_rows)
            g_ptr_array_add(block->cells, g_strdup(cells[i]));
}

static void continue_block(irb_document *doc, irb_block_kind kind, const char *columns,
                           int formats) {
    const irb_block *last = last_block(doc);
    if (!last || last->kind != kind || last->formats != formats)
        add_block(doc, kind, NULL, columns)->formats = formats;
}

void irb_doc_headline(irb_document *doc, const char *name, const char *figure, const char *format,
                      ...) {
    va_list values;
    va_start(values, format);
    g_autofree char *remark = g_strdup_vprintf(format, values);
    va_end(values);
    continue_block(doc, IRB_BLOCK_HEADLINES, "lrl", doc->formats);
    IRB_DOC_ROW(doc, name, figure, remark);
}

void irb_doc_setting(irb_document *doc, const char *name, const char *format, ...) {
    va_list values;
    va_start(values, format);
    g_autofree char *value = g_strdup_vprintf(format, values);
    va_end(values);
    continue_block(doc, IRB_BLOCK_SETTINGS, "ll", doc->formats);
    IRB_DOC_ROW(doc, name, value);
}

irb_plot *irb_doc_plot(irb_document *doc, const char *name, const char *title,
                       const char *caption) {
    irb_plot *plot = irb_plot_new(name, title, caption);
    g_ptr_array_add(doc->plots, plot);
    irb_block *block = add_block(doc, IRB_BLOCK_PLOT, NULL, "");
    block->formats = IRB_FORMAT_HTML;
    block->plot = plot;
    return plot;
}

void irb_doc_picture(irb_document *doc, GBytes *jpeg, const char *title, const char *caption) {
    g_autofree char *data = g_base64_encode(g_bytes_get_data(jpeg, NULL), g_bytes_get_size(jpeg));
    continue_block(doc, IRB_BLOCK_PICTURES, "lll", IRB_FORMAT_HTML);
    IRB_DOC_ROW(doc, data, title, caption);
}

size_t irb_block_rows(const irb_block *block, irb_report_format format, char **rest) {
    size_t all = block->offered / strlen(block->columns), rows = block->cells->len / block->width;
    if (format == IRB_FORMAT_TEXT && rows - 1 > block->summary_rows) rows = block->summary_rows + 1;
    if (rows < all)
        *rest = g_strdup_printf("And %s more, in %s.", COUNT(all - rows), block->rest_in);
    return rows;
}

static GPtrArray *shown_blocks(const irb_document *doc, irb_report_format format) {
    GPtrArray *shown = g_ptr_array_new();
    irb_block *heading = NULL;
    for (guint i = 0; i < doc->blocks->len; i++) {
        irb_block *block = doc->blocks->pdata[i];
        bool empty = block->kind == IRB_BLOCK_TABLE && (int)block->cells->len <= block->width;
        if (!(block->formats & format) || empty) continue;
        if (block->kind == IRB_BLOCK_HEADING) {
            heading = block;
            continue;
        }
        if (heading) g_ptr_array_add(shown, g_steal_pointer(&heading));
        g_ptr_array_add(shown, block);
    }
    return shown;
}

char *irb_document_render(const irb_document *document, irb_report_format format,
                          const char *command) {
    g_autoptr(GPtrArray) blocks = shown_blocks(document, format);
    GString *out = g_string_new(NULL);
    switch (format) {
    case IRB_FORMAT_TEXT: irb_write_text(out, document, blocks); break;
    case IRB_FORMAT_HTML: irb_write_html(out, document, blocks, command); break;
    case IRB_FORMAT_LATEX: irb_write_latex(out, blocks); break;
    case IRB_FORMAT_CSV: irb_write_csv(out, blocks); break;
    case IRB_FORMAT_JSON: break;
    }
    return irb_text_finish(out);
}
