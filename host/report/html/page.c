#include "report/html/page.h"

#include <string.h>

#include "files/output.h"

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n";

/* Every rule is under one class, so that a page shown inside a notebook restyles nothing else. */
static const char style[] =
    "<style>\n"
    ".irb{max-width:944px;margin:0 auto;padding:16px 24px;background:#fff;color:#1a1a1a;"
    "font:15px/1.45 system-ui,Helvetica,Arial,sans-serif}\n"
    ".irb h1{font-size:26px;margin:12px 0}\n"
    ".irb h2{font-size:20px;margin:36px 0 12px;padding-bottom:4px;border-bottom:1px solid #ccc;"
    "clear:both;break-after:avoid}\n"
    ".irb pre{padding:8px 12px;background:#f4f5f6;font-size:13px;white-space:pre-wrap;"
    "overflow-wrap:anywhere}\n"
    ".irb .advice{padding:8px 12px;border-left:4px solid #e69f00;background:#fdf6e6}\n"
    ".irb .headlines{display:flex;flex-wrap:wrap;gap:12px 40px;margin:20px 0}\n"
    ".irb .headlines b{display:block;font-size:26px;line-height:1.25}\n"
    ".irb small,.irb footer,.irb figcaption,.irb dt{color:#555}\n"
    ".irb .table{width:max-content;max-width:100%;margin:16px 0;overflow-x:auto}\n"
    ".irb table{border-collapse:collapse;font-size:14px;font-variant-numeric:tabular-nums}\n"
    ".irb caption{padding-bottom:4px;text-align:left;font-weight:bold}\n"
    ".irb th,.irb td{padding:3px 10px;border-bottom:1px solid #e6e6e6;text-align:right;"
    "white-space:nowrap}\n"
    ".irb th{border-bottom-color:#1a1a1a;color:#555;font-weight:normal;white-space:normal;"
    "vertical-align:bottom}\n"
    ".irb .l{text-align:left;white-space:pre-wrap;overflow-wrap:anywhere;min-width:4em}\n"
    ".irb tr>:first-child{padding-left:0}\n"
    ".irb dl{display:grid;grid-template-columns:max-content auto;gap:4px 24px}\n"
    ".irb dd{margin:0;overflow-wrap:anywhere}\n"
    ".irb .plots{display:grid;gap:8px 24px;margin:16px 0}\n"
    ".irb figure{display:grid;grid-row:span 2;grid-template-rows:subgrid;margin:0;"
    "break-inside:avoid}\n"
    ".irb svg{align-self:end;width:100%;height:auto}\n"
    ".irb figcaption{margin-bottom:12px;font-size:13px}\n"
    ".irb footer{clear:both;padding-top:24px;font-size:13px}\n"
    "@media(min-width:640px){.irb .plots{grid-template-columns:1fr 1fr}\n"
    ".irb .plots:has(>:only-child){grid-template-columns:460px;float:left;margin:0 24px 24px 0}}\n"
    "@media print{.irb{padding:0}.irb table{font-size:11px}.irb tr{break-inside:avoid}}\n"
    "</style>\n";

static void put(irb_page *page, const char *markup) {
    g_string_append(page->html, markup);
}

/* Characters that cannot be seen, or that would turn the text around, are spelled out. */
static void put_text(irb_page *page, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        g_autofree char *shown = g_unichar_isprint(g_utf8_get_char(at))
                                     ? g_markup_escape_text(at, g_utf8_next_char(at) - at)
                                     : g_strdup_printf("\\u%04x", g_utf8_get_char(at));
        put(page, shown);
    }
}

static void put_between(irb_page *page, const char *before, const char *text, const char *after) {
    put(page, before);
    put_text(page, text);
    put(page, after);
}

IRB_PRINTF(3, 0)
static void put_formatted(irb_page *page, const char *before, const char *format, va_list values,
                          const char *after) {
    g_autofree char *text = g_strdup_vprintf(format, values);
    put_between(page, before, text, after);
}

/* Ends whatever is open and starts a block, which stays open until the next one. */
static void start_block(irb_page *page, const char *start, const char *end) {
    if (page->unclosed) put(page, page->unclosed);
    if (page->heading) put_between(page, "<h2>", page->heading, "</h2>\n");
    put(page, start);
    page->heading = NULL;
    page->unclosed = end;
}

static void continue_block(irb_page *page, const char *start, const char *end) {
    if (page->heading || g_strcmp0(page->unclosed, end) != 0) start_block(page, start, end);
}

irb_page irb_page_start(const char *title, const char *command, GPtrArray *plots) {
    irb_page page = {.html = g_string_new(head), .plots = plots};
    put_between(&page, "<title>", title, "</title>\n");
    put(&page, style);
    put_between(&page, "</head>\n<body>\n<main class=\"irb\">\n<h1>", title, "</h1>\n");
    if (command) put_between(&page, "<pre>", command, "</pre>\n");
    return page;
}

char *irb_page_finish(irb_page *page, const irb_run_info *run) {
    g_autofree char *footer = g_strdup_printf("irisbatch %s took %s s on %s (%s).", irb_version(),
                                              DECIMAL(run->seconds, 3), run->device, run->kernel);
    page->heading = NULL;
    start_block(page, "", NULL);
    put_between(page, "<footer>", footer, "</footer>\n</main>\n</body>\n</html>\n");
    g_ptr_array_unref(page->plots);
    return g_string_free(page->html, FALSE);
}

void irb_page_section(irb_page *page, const char *heading) {
    page->heading = heading;
}

void irb_page_text(irb_page *page, const char *format, ...) {
    va_list values;
    va_start(values, format);
    start_block(page, "", NULL);
    put_formatted(page, "<p>", format, values, "</p>\n");
    va_end(values);
}

void irb_page_advice(irb_page *page, const char *text) {
    start_block(page, "", NULL);
    put_between(page, "<p class=\"advice\">", text, "</p>\n");
}

void irb_page_headline(irb_page *page, const char *name, const char *figure, const char *format,
                       ...) {
    continue_block(page, "<section class=\"headlines\">\n", "</section>\n");
    put_between(page, "<div>", name, " ");
    put_between(page, "<b>", figure, "</b> ");
    va_list values;
    va_start(values, format);
    put_formatted(page, "<small>", format, values, "</small></div>\n");
    va_end(values);
}

void irb_page_setting(irb_page *page, const char *name, const char *format, ...) {
    continue_block(page, "<dl>\n", "</dl>\n");
    put_between(page, "<dt>", name, "</dt>");
    va_list values;
    va_start(values, format);
    put_formatted(page, "<dd>", format, values, "</dd>\n");
    va_end(values);
}

static void put_row(irb_page *page, const char *tag, va_list cells) {
    put(page, "<tr>");
    for (const char *column = page->alignment; *column; column++) {
        const char *text = va_arg(cells, const char *);
        if (*column == '-') continue;
        g_string_append_printf(page->html, "<%s%s>", tag, *column == 'l' ? " class=\"l\"" : "");
        put_text(page, text);
        g_string_append_printf(page->html, "</%s>", tag);
    }
    put(page, "</tr>\n");
}

void irb_page_table(irb_page *page, const char *caption, const char *alignment, ...) {
    start_block(page, "<div class=\"table\"><table>\n", "</tbody></table></div>\n");
    put_between(page, "<caption>", caption, "</caption>\n<thead>");
    page->alignment = alignment;
    va_list headings;
    va_start(headings, alignment);
    put_row(page, "th", headings);
    va_end(headings);
    put(page, "</thead><tbody>\n");
}

void irb_page_row(irb_page *page, ...) {
    va_list cells;
    va_start(cells, page);
    put_row(page, "td", cells);
    va_end(cells);
}

static void put_figure(irb_page *page, const irb_plot *plot) {
    continue_block(page, "<div class=\"plots\">\n", "</div>\n");
    put_between(page, "<figure id=\"", plot->name, "\">\n");
    irb_plot_svg(page->html, plot);
    put_between(page, "<figcaption><b>", plot->title, ".</b> ");
    put_between(page, "", plot->caption, "</figcaption>\n</figure>\n");
}

void irb_page_plots(irb_page *page, ...) {
    va_list prefixes;
    va_start(prefixes, page);
    for (const char *prefix; (prefix = va_arg(prefixes, const char *));)
        for (guint i = 0; i < page->plots->len; i++) {
            const irb_plot *plot = page->plots->pdata[i];
            if (g_str_has_prefix(plot->name, prefix)) put_figure(page, plot);
        }
    va_end(prefixes);
}

irb_status irb_html_save(const char *html, const char *path, irb_error *error) {
    return irb_output_save(path, IRB_ORDINARY, html, strlen(html), error);
}
