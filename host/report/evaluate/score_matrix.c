/* Scores as a square .npy matrix, with a row and a column for each template. */
#include <inttypes.h>
#include <math.h>

#include "base/mix.h"
#include "files/folder.h"
#include "files/npy.h"
#include "files/table.h"
#include "gallery/gallery.h"
#include "import/labels.h"
#include "report/evaluate/score_file.h"

static irb_status names_from_table(irb_score_file *file, irb_error *error) {
    const char *heading = file->load->name_column ? file->load->name_column : IRB_NAME_HEADINGS;
    g_autoptr(irb_table) table = NULL;
    const irb_table_form form = {&heading, 1, .required = 1};
    IRB_TRY(irb_blame(file->load->labels,
                      irb_table_read_form(file->load->labels, &form, &table, error), error));
    for (size_t row = 0; row < irb_table_rows(table); row++)
        irb_score_file_name(file, irb_table_cell(table, row, 0));
    return irb_score_file_label(file, false, error);
}

static void names_from_lender(irb_score_file *file) {
    for (size_t i = 0; i < irb_gallery_count(file->lender); i++) {
        irb_name_buffer buffer;
        irb_scored_name name = {
            .text = g_string_chunk_insert(file->texts, irb_gallery_name(file->lender, i, &buffer)),
            .eye = g_string_chunk_insert_const(file->texts,
                                               irb_gallery_text(file->lender, IRB_LABEL, i))};
        g_array_append_val(file->names, name);
    }
}

static irb_status name_rows(irb_score_file *file, const irb_npy_type *type, irb_error *error) {
    if (type->rank != 2 || type->shape[0] != type->shape[1])
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "a matrix of scores must be square; give probes' scores as a table with "
                        "the columns a, b and score");
    if (type->kind == 'f' && type->item_bytes != sizeof(float) &&
        type->item_bytes != sizeof(double))
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "its scores have %zu bytes each; save them as float32 or float64",
                        type->item_bytes);
    if (file->load->labels)
        IRB_TRY(names_from_table(file, error));
    else if (file->lender)
        names_from_lender(file);
    else
        return IRB_FAIL(
            error, IRB_ERROR_INPUT,
            "a matrix needs --labels with a row for each of its own, in the same order");
    if (file->names->len == type->shape[0]) return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_INPUT, "it has %" PRIu64 " rows, but %s has %u templates",
                    type->shape[0], file->load->labels ? file->load->labels : "the first gallery",
                    file->names->len);
}

/* The entries below the diagonal, or those above it. */
typedef struct {
    uint64_t hash;      /* equal for two halves that mirror each other */
    double least, most; /* equal in a half that was left as the matrix was made */
    bool wanted;
} half;

/* Describes both halves, and adds the scores of those that are wanted. */
static irb_status read_halves(irb_score_file *file, half halves[2], irb_error *error) {
    g_auto(irb_array) array = {0};
    IRB_TRY(irb_npy_open(&array, file->path, error));
    if (!file->names->len) IRB_TRY(name_rows(file, &array.type, error));
    uint32_t count = file->names->len;
    if (array.type.rank != 2 || array.type.shape[0] != count)
        return IRB_FAIL(error, IRB_ERROR_INPUT, "it changed while it was read");
    g_autofree double *values = g_new(double, count);
    for (uint32_t a = 0; a < count; a++) {
        IRB_TRY(irb_progress(file->observer, a, count, error));
        IRB_TRY(irb_array_read_reals(&array, values, count, error));
        for (uint32_t b = 0; b < count; b++) {
            if (a == b) continue;
            half *h = &halves[b > a];
            uint64_t bits = 0;
            if (!isnan(values[b])) memcpy(&bits, &values[b], sizeof bits);
            h->hash += irb_mix(bits, (uint64_t)MIN(a, b) * count + MAX(a, b));
            h->least = fmin(h->least, values[b]);
            h->most = fmax(h->most, values[b]);
            if (h->wanted)
                IRB_TRY(irb_score_file_add(file, (irb_score){.distance = values[b], .a = a, .b = b},
                                           error));
        }
    }
    return IRB_OK;
}

irb_status irb_score_matrix_read(irb_score_file *file, irb_error *error) {
    const half empty = {.least = NAN, .most = NAN};
    half halves[2] = {empty, empty}, *lower = &halves[0], *upper = &halves[1];
    IRB_TRY(read_halves(file, halves, error));
    lower->wanted = lower->least < lower->most && lower->hash != upper->hash;
    upper->wanted = upper->least < upper->most || !lower->wanted;
    file->both_orders = lower->wanted && upper->wanted;
    return read_halves(file, halves, error);
}
