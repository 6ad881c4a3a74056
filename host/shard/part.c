/* One table of columns says what the file holds, for writing and for reading. */
#include "shard/part.h"

#include <string.h>

#include "base/util.h"
#include "files/folder.h"
#include "files/npz.h"
#include "import/output_kind.h"
#include "match/comparators.h"
#include "match/settings.h"

enum { FORMAT_VERSION = 2, NAME_BYTES = 32, MOST_COLUMNS = 128 };

/* Version 1 gave comparators by their places in this list. Version 2 gives their names. */
static const char *const first_comparators[] = {"minhd", "gaussfit", "minhd+gaussfit",  "learned",
                                                "ssf",   "daugman",  "open-iris-linear"};

enum { SPARSE = '#' }; /* counts of 64 bits, stored as rows of (index, count) without the zeros */

/* An array of the file, and its place in memory. */
typedef struct {
    const char *name;
    char kind;     /* NumPy's, or SPARSE */
    bool optional; /* older files lack it, and it is then zero */
    void *data;
    size_t item_bytes, count;
} column;

#define SOME(name, kind, array, count) ((column){name, kind, false, array, sizeof *(array), count})
#define ONE(name, kind, value) SOME(name, kind, &(value), 1)
#define LATER(name, kind, array, count) ((column){name, kind, true, array, sizeof *(array), count})

/* Each of these lists some of the columns, and returns how many. This one has the single values. */
static int list_numbers(irb_part *part, column *columns) {
    irb_part_info *info = &part->info;
    irb_manifest *manifest = part->manifest;
    const column all[] = {
        SOME("identity", 'u', (uint8_t *)&part->fingerprint, sizeof part->fingerprint),
        ONE("shard", 'i', info->shard),
        ONE("shards", 'i', info->shards),
        ONE("pairs", 'u', info->pairs),
        ONE("all_pairs", 'u', info->all_pairs),
        ONE("first_tile", 'u', part->first),
        ONE("next_tile", 'u', part->next),
        ONE("end_tile", 'u', part->end),
        ONE("device", 'S', info->run.device),
        ONE("kernel", 'S', info->run.kernel),
        ONE("threads", 'i', info->run.threads),
        ONE("seconds", 'f', info->run.seconds),

        ONE("comparator_count", 'i', manifest->comparator_count),
        ONE("labelled", 'b', manifest->labelled),
        ONE("templates", 'u', manifest->templates),
        ONE("probes", 'u', manifest->probes),
        ONE("left_out", 'u', manifest->left_out),
        ONE("eyes", 'u', manifest->eyes),
        LATER("failed_to_enrol", 'u', &manifest->failed_to_enrol, 1),
        LATER("self_pairs", 'u', &manifest->self_pairs, 1),
        SOME("exposure", 'u', manifest->exposure, IRB_BUNDLES),
        ONE("threshold_count", 'u', manifest->threshold_count),
        ONE("fpir_count", 'u', manifest->fpir_count),
        LATER("fmr_count", 'u', &manifest->fmr_count, 1),
        ONE("text_bytes", 'u', manifest->text_bytes),
        LATER("by_count", 'i', &manifest->columns.by_count, 1),
        LATER("value_counts", 'i', manifest->columns.value_count, IRB_MAX_BREAKDOWNS),
        LATER("ranged", 'i', manifest->columns.is_ranged, IRB_MAX_BREAKDOWNS),
        LATER("rejects", 'b', &manifest->columns.rejects, 1),
        LATER("least_kept", 'f', manifest->columns.least, IRB_REJECTION_STEPS),
        LATER("column_text_bytes", 'u', &manifest->columns.text_bytes, 1),
    };
    memcpy(columns, all, sizeof all);
    int count = IRB_LENGTH(all);
    const irb_setting *s;
    for (int i = 0; (s = irb_setting_at(i)); i++)
        columns[count++] = (column){
            s->name, s->kind, s->hashing == IRB_HASHED_BY_NAME, (char *)&manifest->settings + s->at,
            s->size, 1};
    return count;
}

/* The arrays whose sizes those numbers give. */
static int list_arrays(const irb_manifest *m, column *columns) {
    enum { FIELDS = sizeof(irb_entry) / sizeof(int32_t) };
    const irb_columns *by = &m->columns;
    size_t values = irb_manifest_entries(m) * irb_columns_width(by);
    const column all[] = {
        SOME("thresholds", 'f', m->thresholds, m->threshold_count),
        SOME("fpirs", 'f', m->fpirs, m->fpir_count),
        {"fmrs", 'f', !m->fmr_count, m->fmrs, sizeof(double), m->fmr_count},
        SOME("entries", 'i', (int32_t *)m->entries, irb_manifest_entries(m) * FIELDS),
        SOME("text", 'u', m->text, m->text_bytes),
        {"column_text", 'u', !by->text_bytes, by->text, 1, by->text_bytes},
        {"values", 'u', !values, by->values, 1, values},
    };
    memcpy(columns, all, sizeof all);
    return IRB_LENGTH(all);
}

static int list_comparators(irb_manifest *m, char (*names)[NAME_BYTES], column *columns) {
    columns[0] = SOME("comparator_names", 'S', names, m->comparator_count);
    columns[1] = SOME("cutoff_cells", 'i', m->cutoff_cell, m->comparator_count);
    return 2;
}

/* The tally's counts are nearly all zero. */
static int list_tally(const irb_tally *tally, column *columns) {
    const irb_tally_array *arrays = tally->arrays;
    int count = 0;
    for (const irb_tally_array *a = arrays; a < arrays + IRB_TALLY_ARRAYS; a++) {
        char kind = a->item_bytes == sizeof(uint64_t) ? SPARSE : 'i';
        if (a < arrays + IRB_USUAL_ARRAYS || a->count)
            columns[count++] = (column){a->name, kind, false, a->data, a->item_bytes, a->count};
    }
    return count;
}

/* The caller frees the rows, which are the entry's data; NULL if out of memory. */
static uint64_t *sparse_entry(column c, irb_npz_entry *entry) {
    const uint64_t *counts = c.data;
    size_t used = 0;
    IRB_FOR_NONZERO (i, counts, c.count) used++;
    uint64_t *rows = calloc(used + 1, 2 * sizeof *rows), *next = rows;
    *entry = (irb_npz_entry){c.name, IRB_NPY_TYPE('u', sizeof *rows, used, 2), {.data = rows}};
    if (!rows) return NULL;
    IRB_FOR_NONZERO (i, counts, c.count) *next++ = i, *next++ = counts[i];
    return rows;
}

irb_status irb_part_save(const irb_part *part, const char *path, irb_error *error) {
    IRB_TRY(irb_output_check_kind(path, IRB_OUTPUT_PART, error));
    char names[IRB_COMPARATORS][NAME_BYTES] = {0};
    for (int c = 0; c < part->manifest->comparator_count; c++)
        g_strlcpy(names[c], irb_comparator_name(part->manifest->comparator[c]), NAME_BYTES);
    column columns[MOST_COLUMNS];
    int count = list_numbers((irb_part *)part, columns);
    count += list_comparators(part->manifest, names, columns + count);
    count += list_arrays(part->manifest, columns + count);
    count += list_tally(part->tally, columns + count);

    const int64_t version = FORMAT_VERSION;
    irb_npz_entry entries[1 + MOST_COLUMNS] = {irb_npz_integer_entry("format_version", &version)};
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(free);
    for (int i = 0; i < count; i++) {
        column c = columns[i];
        irb_npz_entry *entry = &entries[1 + i];
        *entry =
            (irb_npz_entry){c.name, IRB_NPY_TYPE(c.kind, c.item_bytes, c.count), {.data = c.data}};
        if (c.kind != SPARSE) continue;
        g_ptr_array_add(rows, sparse_entry(c, entry));
        if (!entry->source.data) return IRB_OUT_OF_MEMORY(error);
    }
    return irb_npz_save(path, IRB_ORDINARY, entries, 1 + count, error);
}

static irb_status damaged(const char *what, irb_error *error) {
    return IRB_FAIL(error, IRB_ERROR_INPUT, "it is damaged (impossible %s)", what);
}

static irb_status read_sparse(irb_array *array, column c, irb_error *error) {
    if (array->type.kind != 'u' || array->count % 2) return damaged(c.name, error);
    uint64_t batch[1024], *counts = c.data;
    for (uint64_t left = array->count, count; left; left -= count) {
        count = IRB_MIN(left, IRB_LENGTH(batch));
        IRB_TRY(irb_blame(c.name, irb_array_read(array, batch, count, error), error));
        for (const uint64_t *row = batch; row < batch + count; row += 2) {
            if (row[0] >= c.count) return damaged(c.name, error);
            counts[row[0]] = row[1];
        }
    }
    return IRB_OK;
}

/* For a column with no data, this only checks the size. That comes before any allocation, so a
 * damaged count cannot ask for more memory than the file bears out. */
static irb_status read_column(irb_npz *npz, column c, irb_error *error) {
    if (c.optional && !irb_npz_has(npz, c.name)) return IRB_OK;
    g_auto(irb_array) array = {0};
    IRB_TRY(irb_npz_array(npz, c.name, &array, error));
    if (array.type.item_bytes != c.item_bytes || array.type.fortran_order)
        return damaged(c.name, error);
    if (c.kind == SPARSE) return read_sparse(&array, c, error);
    if (array.type.kind != c.kind || array.count != c.count) return damaged(c.name, error);
    if (!c.data || !c.count) return IRB_OK;
    IRB_TRY(irb_blame(c.name, irb_array_read(&array, c.data, c.count, error), error));
    return c.kind == 'b' && *(uint8_t *)c.data > 1 ? damaged(c.name, error) : IRB_OK;
}

static irb_status read_columns(irb_npz *npz, const column *columns, int count, irb_error *error) {
    for (int i = 0; i < count; i++) IRB_TRY(read_column(npz, columns[i], error));
    return IRB_OK;
}

static irb_status read_numbered_comparators(irb_npz *npz, irb_manifest *manifest,
                                            char (*names)[NAME_BYTES], irb_error *error) {
    enum { COUNT = IRB_LENGTH(first_comparators) };
    int places[COUNT] = {0};
    IRB_TRY(read_column(npz, SOME("comparators", 'i', places, COUNT), error));
    for (int c = 0; c < manifest->comparator_count; c++) {
        if (c >= COUNT || (unsigned)places[c] >= COUNT) return damaged("comparators", error);
        g_strlcpy(names[c], first_comparators[places[c]], NAME_BYTES);
    }
    return read_column(npz, SOME("gate_cells", 'i', manifest->cutoff_cell, COUNT), error);
}

static irb_status read_comparators(irb_npz *npz, irb_manifest *manifest, irb_error *error) {
    if (manifest->comparator_count < 1 || manifest->comparator_count > IRB_COMPARATORS)
        return damaged("settings", error);
    char names[IRB_COMPARATORS][NAME_BYTES] = {0};
    column columns[2];
    IRB_TRY(irb_npz_has(npz, "comparators")
                ? read_numbered_comparators(npz, manifest, names, error)
                : read_columns(npz, columns, list_comparators(manifest, names, columns), error));
    for (int c = 0; c < manifest->comparator_count; c++) {
        names[c][NAME_BYTES - 1] = '\0';
        if ((manifest->comparator[c] = irb_comparator_find(names[c])) == IRB_COMPARATORS)
            return IRB_FAIL(error, IRB_ERROR_INPUT,
                            "it has the comparator '%s', which this irisbatch lacks; upgrade",
                            names[c]);
    }
    return IRB_OK;
}

static irb_status read_manifest(irb_npz *npz, irb_manifest *manifest, irb_error *error) {
    column columns[MOST_COLUMNS];
    IRB_TRY(read_columns(npz, columns, list_arrays(manifest, columns), error));
    irb_columns *by = &manifest->columns;
    if (!(manifest->thresholds = calloc(manifest->threshold_count + 1, sizeof(double))) ||
        !(manifest->fpirs = calloc(manifest->fpir_count + 1, sizeof(double))) ||
        !(manifest->fmrs = calloc(manifest->fmr_count + 1, sizeof(double))) ||
        !(manifest->entries = calloc(irb_manifest_entries(manifest) + 1, sizeof(irb_entry))) ||
        !(manifest->text = calloc(manifest->text_bytes + 1, 1)) ||
        !(by->text = calloc(by->text_bytes + 1, 1)) ||
        !(by->values = calloc(irb_manifest_entries(manifest) * irb_columns_width(by) + 1, 1)))
        return IRB_OUT_OF_MEMORY(error);
    IRB_TRY(read_columns(npz, columns, list_arrays(manifest, columns), error));
    return irb_part_manifest_sound(manifest) ? IRB_OK : damaged("options or templates", error);
}

static irb_status read_tally(irb_npz *npz, irb_part *part, irb_error *error) {
    enum { FIELDS = sizeof(irb_ranked) / sizeof(int32_t) };
    size_t fields = irb_manifest_searches(part->manifest) * part->manifest->settings.top;
    if (__builtin_mul_overflow(fields, FIELDS, &fields)) return damaged("top", error);
    IRB_TRY(read_column(npz, SOME("candidates", 'i', (int32_t *)NULL, fields), error));
    if (!(part->tally = irb_tally_create(part->manifest))) return IRB_OUT_OF_MEMORY(error);
    column columns[IRB_TALLY_ARRAYS];
    IRB_TRY(read_columns(npz, columns, list_tally(part->tally, columns), error));
    return irb_part_tally_sound(part) ? IRB_OK : damaged("counts", error);
}

static irb_status read_part(const char *path, irb_part *part, irb_error *error) {
    g_autoptr(irb_npz) npz = NULL;
    IRB_TRY(irb_npz_open(path, &npz, error));
    if (irb_npz_has(npz, "format_version"))
        IRB_TRY(irb_npz_check_version(npz, FORMAT_VERSION, error));
    if (!irb_npz_has(npz, "format_version") || !irb_npz_has(npz, "identity"))
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "it is not a part or a checkpoint that 'irisbatch match' wrote");
    if (!(part->manifest = calloc(1, sizeof *part->manifest))) return IRB_OUT_OF_MEMORY(error);
    column numbers[MOST_COLUMNS];
    IRB_TRY(read_columns(npz, numbers, list_numbers(part, numbers), error));
    IRB_TRY(read_comparators(npz, part->manifest, error));
    if (!irb_part_numbers_sound(part)) return damaged("settings", error);
    IRB_TRY(read_manifest(npz, part->manifest, error));
    return read_tally(npz, part, error);
}

irb_status irb_part_load(const char *path, irb_part *part, irb_error *error) {
    *part = (irb_part){0};
    return irb_blame(path, read_part(path, part, error), error);
}

void irb_part_clear(irb_part *part) {
    irb_manifest_free(part->manifest);
    irb_tally_free(part->tally);
    *part = (irb_part){0};
}

const char *irb_part_difference(const irb_part *a, const irb_part *b) {
    const char *difference = irb_fingerprint_difference(&a->fingerprint, &b->fingerprint);
    if (difference) return difference;
    /* Only an edited file gets this far and still differs. */
    const irb_tally *x = a->tally, *y = b->tally;
    bool alike = a->manifest->templates == b->manifest->templates &&
                 x->comparators == y->comparators && a->info.all_pairs == b->info.all_pairs;
    for (int i = 0; i < IRB_TALLY_ARRAYS; i++) alike &= x->arrays[i].count == y->arrays[i].count;
    return alike ? NULL : "another layout";
}
