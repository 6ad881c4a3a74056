#include "match/breakdown.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/util.h"
#include "match/duplicates.h"

const int irb_rejected_percent[IRB_REJECTION_STEPS] = {0,  1,  2,  3,  5,  7, 10,
                                                       15, 20, 25, 30, 40, 50};

enum { NAME_BYTES = 256, QUARTERS = 4 };

/* One column, on its way to its place in `columns`. */
typedef struct {
    irb_columns *columns;
    size_t place, entries;
    const char **texts; /* [entries]; "" where there is no value */
    double *sorted;     /* [numbers]: those of the texts that are numbers */
    size_t numbers;
    const char *word; /* a text that is not one, or NULL */
} reading;

typedef struct {
    int count;
    double at[IRB_MAX_VALUES - 1]; /* ascending */
} cuts;

static bool add_text(irb_columns *columns, const char *text) {
    size_t size = strlen(text) + 1;
    char *grown = realloc(columns->text, columns->text_bytes + size);
    if (!grown) return false;
    memcpy(grown + columns->text_bytes, text, size);
    columns->text = grown;
    columns->text_bytes += size;
    return true;
}

static void set_value(const reading *r, size_t entry, int value) {
    r->columns->values[entry * irb_columns_width(r->columns) + r->place] =
        *r->texts[entry] ? (uint8_t)value : IRB_NO_VALUE;
}

/* Numbers by size, and then words. */
static int in_shown_order(const void *left, const void *right) {
    const char *x = *(const char *const *)left, *y = *(const char *const *)right;
    double x_number = irb_text_number(x), y_number = irb_text_number(y);
    if (isnan(x_number) != isnan(y_number)) return isnan(x_number) ? 1 : -1;
    int order = irb_compare_doubles(&x_number, &y_number);
    return order ? order : strcmp(x, y);
}

static irb_status gather(reading *r, const irb_query *query, const char *name, irb_error *error) {
    int in_gallery, in_probes;
    IRB_TRY(irb_gallery_need_column(query->b.gallery, "the gallery", name, &in_gallery, error));
    IRB_TRY(
        irb_gallery_need_column(query->a.gallery, "the probes' gallery", name, &in_probes, error));
    r->numbers = 0;
    r->word = NULL;
    for (size_t entry = 0; entry < r->entries; entry++) {
        size_t member;
        const irb_set *set = irb_entry_set(query, entry, &member);
        const char *text = irb_gallery_text(set->gallery, set == &query->b ? in_gallery : in_probes,
                                            irb_set_index(set, member));
        r->texts[entry] = text = text ? text : "";
        double number = irb_text_number(text);
        if (isfinite(number))
            r->sorted[r->numbers++] = number;
        else if (*text)
            r->word = text;
    }
    if (!r->numbers && !r->word)
        return IRB_FAIL(error, IRB_ERROR_INPUT, "no template has a value in that column");
    qsort(r->sorted, r->numbers, sizeof *r->sorted, irb_compare_doubles);
    return add_text(r->columns, name) ? IRB_OK : IRB_OUT_OF_MEMORY(error);
}

static irb_status need_numbers(const reading *r, irb_error *error) {
    if (!r->word) return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_INPUT, "the column holds '%s', which is not a number",
                    r->word);
}

/* How many of the ascending bounds the entry's number reaches. */
static int bounds_reached(const reading *r, size_t entry, const double *bounds, int count) {
    double number = irb_text_number(r->texts[entry]);
    while (count && number < bounds[count - 1]) count--;
    return count;
}

static irb_status set_ranges(const reading *r, const cuts *cut, irb_error *error) {
    IRB_TRY(need_numbers(r, error));
    r->columns->value_count[r->place] = cut->count + 1;
    r->columns->is_ranged[r->place] = true;
    for (size_t entry = 0; entry < r->entries; entry++)
        set_value(r, entry, bounds_reached(r, entry, cut->at, cut->count));
    for (int i = 0; i <= cut->count; i++) {
        char name[NAME_BYTES];
        if (i == 0 || i == cut->count)
            snprintf(name, sizeof name, "%s%.15g", i ? ">=" : "<", cut->at[i ? i - 1 : 0]);
        else
            snprintf(name, sizeof name, "%.15g to %.15g", cut->at[i - 1], cut->at[i]);
        for (char *comma; (comma = strchr(name, ','));) *comma = '.'; /* in any locale */
        if (!add_text(r->columns, name)) return IRB_OUT_OF_MEMORY(error);
    }
    return IRB_OK;
}

/* The quartiles to four digits, so that the ranges' names are short and exact. */
static cuts quartiles(const reading *r) {
    cuts cut = {0};
    for (size_t quarter = 1; quarter < QUARTERS; quarter++) {
        char digits[32];
        snprintf(digits, sizeof digits, "%.3e", r->sorted[r->numbers * quarter / QUARTERS]);
        double at = strtod(digits, NULL);
        if (!cut.count || at > cut.at[cut.count - 1]) cut.at[cut.count++] = at;
    }
    return cut;
}

static int place_among(const char *const *values, int count, const char *text) {
    int place = 0;
    while (place < count && strcmp(values[place], text) != 0) place++;
    return place;
}

/* Many whole numbers may well name people or sessions, and their quarters would mean nothing. */
static irb_status set_many_values(const reading *r, const char *name, irb_error *error) {
    if (r->word)
        return IRB_FAIL(error, IRB_ERROR_USAGE,
                        "the column has more than %d values; give a coarser one, or keep some of "
                        "them with --where",
                        IRB_MAX_VALUES);
    cuts cut = quartiles(r);
    for (size_t i = 0; i < r->numbers; i++)
        if (r->sorted[i] != floor(r->sorted[i])) return set_ranges(r, &cut, error);
    return IRB_FAIL(error, IRB_ERROR_USAGE,
                    "the column has more than %d values, all whole numbers; if they are amounts, "
                    "say where to cut them, as in --by %s:%.0f",
                    IRB_MAX_VALUES, name, cut.at[cut.count / 2]);
}

static irb_status set_values(const reading *r, const char *name, irb_error *error) {
    const char *values[IRB_MAX_VALUES];
    int count = 0;
    for (const char **text = r->texts; text < r->texts + r->entries; text++) {
        if (!**text || place_among(values, count, *text) < count) continue;
        if (count == IRB_MAX_VALUES) return set_many_values(r, name, error);
        values[count++] = *text;
    }
    qsort(values, count, sizeof *values, in_shown_order);
    r->columns->value_count[r->place] = count;
    for (size_t entry = 0; entry < r->entries; entry++)
        set_value(r, entry, place_among(values, count, r->texts[entry]));
    for (int i = 0; i < count; i++)
        if (!add_text(r->columns, values[i])) return IRB_OUT_OF_MEMORY(error);
    return IRB_OK;
}

/* Reads "30,50", which it overwrites. */
static irb_status parse_cuts(char *list, cuts *cut, irb_error *error) {
    for (char *next; list; list = next) {
        if ((next = strchr(list, ','))) *next++ = '\0';
        double at = irb_text_number(list);
        if (!isfinite(at) || cut->count == IRB_LENGTH(cut->at) ||
            (cut->count && at <= cut->at[cut->count - 1]))
            return IRB_FAIL(error, IRB_ERROR_USAGE,
                            "after the colon come up to %zu rising numbers, as in age:30,50",
                            IRB_LENGTH(cut->at));
        cut->at[cut->count++] = at;
    }
    return IRB_OK;
}

static bool is_listed(const irb_columns *columns, size_t count, const char *name) {
    const char *text = columns->text;
    for (size_t c = 0; c < count; c++) {
        if (strcmp(text, name) == 0) return true;
        for (int i = 0; i <= columns->value_count[c]; i++) text += strlen(text) + 1;
    }
    return false;
}

static irb_status read_by(reading *r, const irb_query *query, const char *option,
                          irb_error *error) {
    char name[NAME_BYTES];
    if (snprintf(name, sizeof name, "%s", option) >= NAME_BYTES)
        return IRB_FAIL(error, IRB_ERROR_USAGE, "it is too long");
    cuts cut = {0};
    char *colon = strrchr(name, ':');
    if (colon && irb_gallery_find_column(query->b.gallery, name) < 0) {
        *colon = '\0';
        IRB_TRY(parse_cuts(colon + 1, &cut, error));
    }
    if (is_listed(r->columns, r->place, name))
        return IRB_FAIL(error, IRB_ERROR_USAGE, "that column is given twice");
    IRB_TRY(gather(r, query, name, error));
    return cut.count ? set_ranges(r, &cut, error) : set_values(r, name, error);
}

static irb_status read_rejection(reading *r, const irb_query *query, const char *name,
                                 irb_error *error) {
    IRB_TRY(gather(r, query, name, error));
    IRB_TRY(need_numbers(r, error));
    double *least = r->columns->least;
    for (int step = 0; step < IRB_REJECTION_STEPS; step++)
        least[step] = r->sorted[r->numbers * irb_rejected_percent[step] / 100];
    for (size_t entry = 0; entry < r->entries; entry++)
        set_value(r, entry, bounds_reached(r, entry, least, IRB_REJECTION_STEPS) - 1);
    return IRB_OK;
}

irb_status irb_columns_read(irb_columns *columns, const irb_query *query,
                            const irb_match_options *options, irb_error *error) {
    *columns = (irb_columns){.by_count = (int)options->by_count, .rejects = options->reject_by};
    size_t width = irb_columns_width(columns);
    if (!width) return IRB_OK;
    if (!query->labelled)
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "%s gives error rates, which need labels; give --labels, --eye-pattern or "
                        "--naming",
                        options->by_count ? "--by" : "--reject-by");
    size_t entries = query->b.count + (query->triangle ? 0 : query->a.count);
    IRB_AUTOFREE const char **texts = irb_alloc_zeros(entries, sizeof *texts);
    IRB_AUTOFREE double *sorted = irb_alloc_zeros(entries, sizeof *sorted);
    if (!texts || !sorted || !(columns->values = calloc(entries, width)))
        return IRB_OUT_OF_MEMORY(error);
    for (reading r = {columns, 0, entries, texts, .sorted = sorted}; r.place < width; r.place++) {
        bool by = r.place < options->by_count;
        const char *option = by ? options->by[r.place] : options->reject_by;
        irb_status status = (by ? read_by : read_rejection)(&r, query, option, error);
        if (status != IRB_OK)
            irb_error_prefix(error, "%s '%s'", by ? "--by" : "--reject-by", option);
        IRB_TRY(status);
    }
    return IRB_OK;
}

bool irb_columns_sound(const irb_columns *columns, size_t entries) {
    size_t strings = 0, named = irb_columns_width(columns);
    for (size_t i = 0; i < columns->text_bytes; i++) strings += !columns->text[i];
    for (size_t c = 0; c < irb_columns_width(columns); c++) {
        bool by = c < (size_t)columns->by_count;
        int count = by ? columns->value_count[c] : IRB_REJECTION_STEPS;
        if (by && (count < 1 || count > IRB_MAX_VALUES)) return false;
        named += by ? count : 0;
        for (size_t entry = 0; entry < entries; entry++) {
            int value = irb_columns_row(columns, entry)[c];
            if (value >= count && value != IRB_NO_VALUE) return false;
        }
    }
    return strings == named;
}
