/* Files of scores, a pair to a line or a cell. */
#include "report/scores.h"

#include <math.h>
#include <string.h>

#include "files/npy.h"
#include "files/output.h"
#include "gallery/gallery.h"
#include "irisbatch/report.h"
#include "report/text.h"

char *irb_csv_field(const char *text) {
    char first = text[strspn(text, " ")];
    GString *field = g_string_new(first && strchr("=+-@\t\r\n", first) ? "'" : "");
    g_string_append(field, text);
    if (strpbrk(text, ",;\"\t\r\n")) {
        g_string_replace(field, "\"", "\"\"", 0);
        g_string_append_c(g_string_prepend_c(field, '"'), '"');
    }
    return g_string_free(field, FALSE);
}

static GStrv name_fields(const irb_gallery *gallery) {
    size_t count = irb_gallery_count(gallery);
    GStrv fields = g_new0(char *, count + 1);
    irb_name_buffer name;
    for (size_t i = 0; i < count; i++)
        fields[i] = irb_csv_field(irb_gallery_name(gallery, i, &name));
    return fields;
}

typedef struct {
    irb_output *output;
    GStrv a_names, b_names;
} score_table;

/* Writes at least `digits` digits and then `end`. printf would take most of the run's time. */
static char *put_number(char *out, unsigned value, int digits, char end) {
    char reversed[10];
    int length = 0;
    for (; value || length < digits; value /= 10) reversed[length++] = (char)('0' + value % 10);
    while (length) *out++ = reversed[--length];
    *out++ = end;
    return out;
}

static char *put_figures(char *out, const irb_pair *pair) {
    enum { BILLION = 1000000000 };
    out = stpcpy(out, pair->genuine < 0 ? ",," : pair->genuine ? ",1," : ",0,");
    if (!pair->valid) return stpcpy(out, ",,,\n");
    unsigned billionths = (unsigned)lround(pair->score * BILLION);
    out = put_number(out, billionths / BILLION, 1, '.');
    out = put_number(out, billionths % BILLION, 9, ',');
    if (pair->shift < 0) *out++ = '-';
    out = put_number(out, abs(pair->shift), 1, ',');
    out = put_number(out, pair->differing, 1, ',');
    return put_number(out, pair->valid, 1, '\n');
}

static irb_status write_pairs(void *context, const irb_pair *pairs, size_t count,
                              irb_error *error) {
    const score_table *table = context;
    FILE *stream = table->output->stream;
    for (const irb_pair *pair = pairs; pair < pairs + count; pair++) {
        char figures[64];
        fputs(table->a_names[pair->a], stream);
        putc(',', stream);
        fputs(table->b_names[pair->b], stream);
        fwrite(figures, 1, put_figures(figures, pair) - figures, stream);
    }
    return irb_output_status(table->output, error);
}

irb_status irb_write_scores(const char *path, const irb_gallery *gallery, const irb_gallery *probes,
                            const irb_match_options *options, const irb_run_options *run,
                            irb_error *error) {
    g_auto(irb_output) output = {0};
    IRB_TRY(irb_output_open(&output, path, IRB_ORDINARY, error));
    g_auto(GStrv) names = name_fields(gallery);
    g_auto(GStrv) probe_names = probes ? name_fields(probes) : NULL;
    score_table table = {&output, probes ? probe_names : names, names};
    fputs("a,b,genuine,score,shift,differing,valid\n", output.stream);
    IRB_TRY(irb_match_pairs(gallery, probes, options, run, write_pairs, &table, error));
    return irb_output_commit(&output, error);
}

static void write_search(FILE *stream, const irb_search *search) {
    g_autofree char *probe = irb_csv_field(search->probe->name);
    for (int i = 0; i < search->candidate_count; i++) {
        const irb_named_pair *pair = &search->candidates[i];
        g_autofree char *candidate = irb_csv_field(pair->b->name);
        char figures[64];
        char *end = put_figures(figures, &(irb_pair){.genuine = pair->genuine,
                                                     .shift = pair->shift,
                                                     .differing = pair->differing,
                                                     .valid = pair->valid,
                                                     .score = pair->score});
        end[-1] = '\0';
        fprintf(stream, "%s,%d,%s%s,%s\n", probe, i + 1, candidate, figures,
                irb_decimal_figure(pair->degrees, 4).text);
    }
}

irb_status irb_write_candidates(const char *path, const irb_match_result *result,
                                irb_error *error) {
    g_auto(irb_output) output = {0};
    IRB_TRY(irb_output_open(&output, path, IRB_ORDINARY, error));
    fputs("probe,rank,candidate,genuine,score,shift,differing,valid,degrees\n", output.stream);
    for (size_t i = 0; i < result->identification.search_count; i++)
        write_search(output.stream, &result->identification.searches[i]);
    return irb_output_commit(&output, error);
}

/* Where impostor and genuine scores go, and what starts their lines. */
typedef struct {
    irb_output *output[2];
    const char *prefix[2];
} score_export;

/* The grid step of a score. One that is not on a step is at least 2^-20 steps above it. */
static unsigned step_of(const irb_pair *pair) {
    return pair->valid ? (unsigned)ceil(pair->score * IRB_SCORE_STEPS - 1e-7) : 2 * IRB_SCORE_STEPS;
}

static irb_status export_pairs(void *context, const irb_pair *pairs, size_t count,
                               irb_error *error) {
    const score_export *to = context;
    for (const irb_pair *pair = pairs; pair < pairs + count; pair++) {
        char line[32], *end = stpcpy(line, to->prefix[pair->genuine]);
        unsigned step = step_of(pair);
        if (step) *end++ = '-';
        end = put_number(end, step / IRB_SCORE_STEPS, 1, '.');
        end = put_number(end, step % IRB_SCORE_STEPS, 5, '\n');
        fwrite(line, 1, end - line, to->output[pair->genuine]->stream);
    }
    IRB_TRY(irb_output_status(to->output[0], error));
    return irb_output_status(to->output[1], error);
}

irb_status irb_export_check(const irb_gallery *gallery, const irb_gallery *probes,
                            irb_error *error) {
    if (!gallery->text[IRB_LABEL] || (probes && !probes->text[IRB_LABEL]))
        return IRB_FAIL(
            error, IRB_ERROR_INPUT,
            "PyEER and bob.measure need to know which pairs are genuine; give --labels, "
            "--eye-pattern or --naming");
    return IRB_OK;
}

static irb_status export_scores(score_export *to, const irb_gallery *gallery,
                                const irb_gallery *probes, const irb_match_options *options,
                                const irb_run_options *run, irb_error *error) {
    IRB_TRY(irb_export_check(gallery, probes, error));
    return irb_match_pairs(gallery, probes, options, run, export_pairs, to, error);
}

irb_status irb_write_pyeer(const char *genuine_path, const char *impostor_path,
                           const irb_gallery *gallery, const irb_gallery *probes,
                           const irb_match_options *options, const irb_run_options *run,
                           irb_error *error) {
    g_auto(irb_output) genuine = {0}, impostor = {0};
    IRB_TRY(irb_output_open(&genuine, genuine_path, IRB_ORDINARY, error));
    IRB_TRY(irb_output_open(&impostor, impostor_path, IRB_ORDINARY, error));
    score_export to = {{&impostor, &genuine}, {"", ""}};
    IRB_TRY(export_scores(&to, gallery, probes, options, run, error));
    IRB_TRY(irb_output_commit(&impostor, error));
    return irb_output_commit(&genuine, error);
}

irb_status irb_write_bob(const char *path, const irb_gallery *gallery, const irb_gallery *probes,
                         const irb_match_options *options, const irb_run_options *run,
                         irb_error *error) {
    g_auto(irb_output) output = {0};
    IRB_TRY(irb_output_open(&output, path, IRB_ORDINARY, error));
    score_export to = {{&output, &output}, {"-1 ", "1 "}};
    IRB_TRY(export_scores(&to, gallery, probes, options, run, error));
    return irb_output_commit(&output, error);
}

typedef struct {
    irb_output *output;
    size_t columns;
} score_matrix;

static irb_status write_rows(void *context, const float *rows, size_t count, irb_error *error) {
    const score_matrix *matrix = context;
    return irb_output_write(matrix->output, rows, count * matrix->columns * sizeof *rows, error);
}

irb_status irb_write_matrix(const char *path, const irb_gallery *gallery, const irb_gallery *probes,
                            const irb_match_options *options, const irb_run_options *run,
                            irb_error *error) {
    g_auto(irb_output) output = {0};
    IRB_TRY(irb_output_open(&output, path, IRB_ORDINARY, error));
    score_matrix matrix = {&output, irb_gallery_count(gallery)};
    size_t rows = irb_gallery_count(probes ? probes : gallery);
    char header[IRB_NPY_HEADER_BYTES];
    size_t size = irb_npy_header(&IRB_NPY_TYPE('f', sizeof(float), rows, matrix.columns), header);
    IRB_TRY(irb_output_write(&output, header, size, error));
    IRB_TRY(irb_match_matrix(gallery, probes, options, run, write_rows, &matrix, error));
    return irb_output_commit(&output, error);
}
