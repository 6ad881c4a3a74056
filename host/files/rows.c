#include "files/rows.h"

#include <csv.h>
#include <string.h>

#include "base/util.h"
#include "files/folder.h"

enum { MAX_FILE_BYTES = 1 << 30, PARSE_BYTES = 1 << 14 };

irb_status irb_text_read(const char *path, char **text, size_t *size, irb_error *error) {
    IRB_TRY(irb_file_read(path, MAX_FILE_BYTES, text, size, error));
    if (g_str_has_prefix(*text, "\xff\xfe") || g_str_has_prefix(*text, "\xfe\xff")) {
        g_autofree char *wide = *text;
        *text = g_convert(wide, *size, "UTF-8", "UTF-16", NULL, size, NULL);
    }
    if (!*text || strlen(*text) != *size)
        return IRB_FAIL(error, IRB_ERROR_INPUT, "not a text table; save it as 'CSV UTF-8'");
    size_t mark = g_str_has_prefix(*text, "\ufeff") ? 3 : 0;
    /* Excel's hint at the separator. Its line stays, so that the others keep their numbers. */
    if (g_str_has_prefix(*text + mark, "sep=")) mark += strcspn(*text + mark, "\r\n");
    if (mark) memmove(*text, *text + mark, (*size -= mark) + 1);
    return IRB_OK;
}

typedef struct parse {
    irb_row_taker *take;
    void *context;
    char separator;
    GString *text;    /* the row's cells so far, each ended by a zero */
    GPtrArray *cells; /* into `text` */
    size_t count, number;
    int last_end;
    irb_status status;
    irb_error *error;
} parse;

static bool is_blank(const char *text) {
    gunichar character = g_utf8_get_char(text);
    return g_unichar_isspace(character) || g_unichar_type(character) == G_UNICODE_FORMAT;
}

/* Pasted text brings no-break and zero-width spaces. */
static void trim(const char **start, const char **end) {
    if (*start == *end || (g_ascii_isgraph(**start) && g_ascii_isgraph((*end)[-1]))) return;
    if (!g_utf8_validate_len(*start, *end - *start, NULL)) return;
    while (*start < *end && is_blank(*start)) *start = g_utf8_next_char(*start);
    while (*start < *end && is_blank(g_utf8_prev_char(*end))) *end = g_utf8_prev_char(*end);
}

static void on_cell(void *text, size_t size, void *context) {
    parse *reading = context;
    const char *start = size ? text : "", *end = start + size;
    trim(&start, &end);
    /* numpy.savetxt puts "# " before its header. */
    bool is_mark = reading->count == 0 && end - start == 1 && *start == '#';
    if (reading->separator == ' ' && (start == end || is_mark)) return;
    g_string_append_len(reading->text, start, end - start);
    g_string_append_c(reading->text, '\0');
    reading->count++;
}

static irb_status take_row(parse *reading) {
    g_ptr_array_set_size(reading->cells, reading->count);
    char **cells = (char **)reading->cells->pdata, *cell = reading->text->str;
    for (size_t i = 0; i < reading->count; i++, cell += strlen(cell) + 1) cells[i] = cell;
    return reading->take(reading->context, &(irb_row){cells, reading->count, reading->number},
                         reading->error);
}

static void on_row(int end, void *context) {
    parse *reading = context;
    bool rest_of_crlf = end == '\n' && reading->last_end == '\r' && reading->count == 0;
    reading->last_end = end;
    if (rest_of_crlf || reading->status != IRB_OK) return;
    if (reading->text->len > reading->count) reading->status = take_row(reading);
    g_string_truncate(reading->text, reading->count = 0);
    reading->number++;
}

/* The first `wanted` from `text` on, or `last`. *known remembers it for the next call. */
static const char *next_of(char wanted, const char *text, const char *last, const char **known) {
    if (!*known || *known < text) *known = memchr(text, wanted, last - text);
    return *known = *known ? *known : last;
}

/* Text without quotes needs only cutting, which is several times faster than libcsv. */
static void cut(parse *reading, const char *text, size_t size) {
    const char separator = reading->separator, *last = text + size;
    const char *known[3] = {0};
    for (const char *end; reading->status == IRB_OK; text = end + 1) {
        const char *feed = next_of('\n', text, last, &known[0]);
        const char *back = next_of('\r', text, last, &known[1]);
        end = next_of(separator, text, last, &known[2]);
        end = IRB_MIN(end, IRB_MIN(feed, back));
        bool ends_row = end == last || *end != separator;
        if (end > text || !ends_row || reading->count) on_cell((char *)text, end - text, reading);
        if (ends_row) on_row(end == last ? 0 : *end, reading);
        if (end == last) break;
    }
}

static void parse_quoted(parse *reading, const char *text, size_t size) {
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL);
    csv_set_delim(&parser, reading->separator);
    csv_set_blk_size(&parser, PARSE_BYTES);
    for (size_t done = 0; done < size && reading->status == IRB_OK; done += PARSE_BYTES) {
        size_t part = IRB_MIN(PARSE_BYTES, size - done);
        if (csv_parse(&parser, text + done, part, on_cell, on_row, reading) != part)
            reading->status = IRB_OUT_OF_MEMORY(reading->error);
    }
    /* An open quote would otherwise swallow the rest of the file. */
    csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
    if (csv_fini(&parser, on_cell, on_row, reading) != 0 && reading->status == IRB_OK)
        reading->status = IRB_FAIL(reading->error, IRB_ERROR_INPUT,
                                   "row %zu opens a quote that is never closed", reading->number);
    csv_free(&parser);
}

irb_status irb_rows_parse(const char *text, size_t size, char separator, irb_row_taker *take,
                          void *context, irb_error *error) {
    g_autoptr(GString) row = g_string_new(NULL);
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    parse reading = {take, context, separator, row, cells, .number = 1, .error = error};
    if (memchr(text, '"', size))
        parse_quoted(&reading, text, size);
    else
        cut(&reading, text, size);
    return reading.status == IRB_CANCELLED ? IRB_OK : reading.status;
}
