/* One table of columns says what the file holds, for writing and for reading. The tally's counts
 * are nearly all zero, so they are kept as rows of (index, count). */
#include "shard/part.h"

#include <string.h>

#include "base/util.h"
#include "files/folder.h"
#include "files/npz.h"

enum { FORMAT_VERSION = 1 };

/* An array of the file, and its place in memory. */
typedef struct {
    const char *name;
    char kind;
    void *data;
    size_t item_bytes, count;
} column;

enum { NUMBER_COLUMNS = 44, OUTLINE_COLUMNS = 4 };

#define ONE(name, kind, value) \
    { name, kind, &(value), sizeof(value), 1 }
#define ALL(name, kind, array) \
    { name, kind, array, sizeof((array)[0]), IRB_LENGTH(array) }

/* All that has a fixed size. */
static void list_numbers(irb_part *part, column columns[NUMBER_COLUMNS]) {
    irb_part_info *info = &part->info;
    irb_outline *outline = part->outline;
    irb_match_settings *settings = &outline->settings;
    const column all[] = {
        {"identity", 'u', &part->identity, 1, sizeof part->identity},
        ONE("shard", 'i', info->shard),
        ONE("shards", 'i', info->shards),
        ONE("pairs", 'u', info->pairs),
        ONE("all_pairs", 'u', info->all_pairs),
        ONE("first_tile", 'u', part->first),
        ONE("next_tile", 'u', part->next),
        ONE("end_tile", 'u', part->end),
        {"device", 'S', info->run.device, sizeof info->run.device, 1},
        {"kernel", 'S', info->run.kernel, sizeof info->run.kernel, 1},
        ONE("threads", 'i', info->run.threads),
        ONE("seconds", 'f', info->run.seconds),

        ONE("planes", 'i', settings->shape.planes),
        ONE("rings", 'i', settings->shape.rings),
        ONE("angles", 'i', settings->shape.angles),
        ONE("shifts", 'i', settings->shifts),
        ONE("min_bits", 'i', settings->min_bits),
        ONE("rotation", 'i', settings->rotation),
        ONE("same_side", 'b', settings->same_side),
        ONE("cross_session", 'b', settings->cross_session),
        ONE("typical_bits", 'f', settings->typical_bits),
        ONE("has_model", 'b', settings->has_model),
        ONE("baseline", 'f', settings->baseline),
        ONE("sigma", 'f', settings->sigma),
        ONE("residual_min", 'f', settings->residual_min),
        ONE("residual_max", 'f', settings->residual_max),
        ONE("training_eyes", 'u', settings->training_eyes),
        ONE("listed", 'b', settings->listed),
        ONE("top", 'i', settings->top),
        ONE("audit_length", 'i', settings->audit_length),
        ONE("resamples", 'i', settings->resamples),
        ONE("seed", 'u', settings->seed),

        ONE("comparator_count", 'i', outline->comparator_count),
        ALL("comparators", 'i', outline->comparator),
        ONE("labelled", 'b', outline->labelled),
        ONE("templates", 'u', outline->templates),
        ONE("probes", 'u', outline->probes),
        ONE("left_out", 'u', outline->left_out),
        ONE("eyes", 'u', outline->eyes),
        ALL("gate_cells", 'i', outline->gate_cell),
        ALL("exposure", 'u', outline->exposure),
        ONE("threshold_count", 'u', outline->threshold_count),
        ONE("fpir_count", 'u', outline->fpir_count),
        ONE("text_bytes", 'u', outline->text_bytes),
    };
    _Static_assert(IRB_LENGTH(all) == NUMBER_COLUMNS, "every column is listed");
    memcpy(columns, all, sizeof all);
}

/* The arrays whose sizes those numbers give. */
static void list_outline(const irb_outline *outline, column columns[OUTLINE_COLUMNS]) {
    enum { FIELDS = sizeof(irb_entry) / sizeof(int32_t) };
    const column all[OUTLINE_COLUMNS] = {
        {"thresholds", 'f', outline->thresholds, sizeof(double), outline->threshold_count},
        {"fpirs", 'f', outline->fpirs, sizeof(double), outline->fpir_count},
        {"entries", 'i', outline->entries, sizeof(int32_t), irb_outline_entries(outline) * FIELDS},
        {"text", 'u', outline->text, 1, outline->text_bytes},
    };
    memcpy(columns, all, sizeof all);
}

static bool is_sparse(const irb_tally_array *array) {
    return array->item_bytes == sizeof(uint64_t);
}

static column dense_column(const irb_tally_array *array) {
    return (column){array->name, 'i', array->data, array->item_bytes, array->count};
}

static irb_npz_entry entry_of(column c) {
    return (irb_npz_entry){c.name, IRB_NPY_TYPE(c.kind, c.item_bytes, c.count), {.data = c.data}};
}

/* The caller frees the rows, which are the entry's data; NULL if out of memory. */
static uint64_t *sparse_entry(const irb_tally_array *array, irb_npz_entry *entry) {
    const uint64_t *counts = array->data;
    size_t used = 0;
    for (size_t i = 0; i < array->count; i++) used += counts[i] != 0;
    uint64_t *rows = calloc(used + 1, 2 * sizeof *rows), *next = rows;
    for (size_t i = 0; rows && i < array->count; i++)
        if (counts[i]) *next++ = i, *next++ = counts[i];
    *entry = (irb_npz_entry){array->name, IRB_NPY_TYPE('u', sizeof *rows, used, 2), {.data = rows}};
    return rows;
}

irb_status irb_part_save(const irb_part *part, const char *path, irb_error *error) {
    column columns[NUMBER_COLUMNS + OUTLINE_COLUMNS];
    list_numbers((irb_part *)part, columns);
    list_outline(part->outline, columns + NUMBER_COLUMNS);
    irb_tally_array arrays[IRB_TALLY_ARRAYS];
    irb_tally_arrays(part->tally, arrays);

    irb_npz_entry entries[1 + IRB_LENGTH(columns) + IRB_TALLY_ARRAYS], *next = entries;
    const int64_t version = FORMAT_VERSION;
    *next++ = irb_npz_integer_entry("format_version", &version);
    for (size_t i = 0; i < IRB_LENGTH(columns); i++) *next++ = entry_of(columns[i]);
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(free);
    for (int i = 0; i < IRB_TALLY_ARRAYS; i++, next++) {
        *next = entry_of(dense_column(&arrays[i]));
        if (!is_sparse(&arrays[i])) continue;
        g_ptr_array_add(rows, sparse_entry(&arrays[i], next));
        if (!next->source.data) return IRB_OUT_OF_MEMORY(error);
    }
    return irb_npz_save(path, IRB_ORDINARY, entries, IRB_LENGTH(entries), error);
}

static irb_status damaged(const char *what, irb_error *error) {
    return IRB_FAIL(error, IRB_ERROR_INPUT, "it is damaged (impossible %s)", what);
}

/* With no data, this only makes sure that the file has that much, before it is allocated. */
static irb_status read_column(irb_npz *npz, column c, irb_error *error) {
    g_auto(irb_array) array = {0};
    IRB_TRY(irb_npz_array(npz, c.name, &array, error));
    if (array.type.kind != c.kind || array.type.item_bytes != c.item_bytes ||
        array.count != c.count || array.type.fortran_order)
        return damaged(c.name, error);
    if (!c.data || !c.count) return IRB_OK;
    IRB_TRY(irb_blame(c.name, irb_array_read(&array, c.data, c.count, error), error));
    return c.kind == 'b' && *(uint8_t *)c.data > 1 ? damaged(c.name, error) : IRB_OK;
}

static irb_status read_columns(irb_npz *npz, const column *columns, int count, irb_error *error) {
    for (int i = 0; i < count; i++) IRB_TRY(read_column(npz, columns[i], error));
    return IRB_OK;
}

static irb_status read_sparse(irb_npz *npz, const irb_tally_array *to, irb_error *error) {
    g_auto(irb_array) array = {0};
    IRB_TRY(irb_npz_array(npz, to->name, &array, error));
    if (array.type.kind != 'u' || array.type.item_bytes != sizeof(uint64_t) || array.count % 2 ||
        array.type.fortran_order)
        return damaged(to->name, error);
    uint64_t batch[1024], *counts = to->data;
    for (uint64_t left = array.count, count; left; left -= count) {
        count = IRB_MIN(left, IRB_LENGTH(batch));
        IRB_TRY(irb_blame(to->name, irb_array_read(&array, batch, count, error), error));
        for (const uint64_t *row = batch; row < batch + count; row += 2) {
            if (row[0] >= to->count) return damaged(to->name, error);
            counts[row[0]] = row[1];
        }
    }
    return IRB_OK;
}

static irb_status read_outline(irb_npz *npz, irb_outline *outline, irb_error *error) {
    column columns[OUTLINE_COLUMNS];
    list_outline(outline, columns);
    IRB_TRY(read_columns(npz, columns, OUTLINE_COLUMNS, error));
    if (!(outline->thresholds = calloc(outline->threshold_count + 1, sizeof(double))) ||
        !(outline->fpirs = calloc(outline->fpir_count + 1, sizeof(double))) ||
        !(outline->entries = calloc(irb_outline_entries(outline) + 1, sizeof(irb_entry))) ||
        !(outline->text = calloc(outline->text_bytes + 1, 1)))
        return IRB_OUT_OF_MEMORY(error);
    list_outline(outline, columns);
    IRB_TRY(read_columns(npz, columns, OUTLINE_COLUMNS, error));
    return irb_part_outline_sound(outline) ? IRB_OK : damaged("options or templates", error);
}

static irb_status read_tally(irb_npz *npz, irb_part *part, irb_error *error) {
    enum { FIELDS = sizeof(irb_kept) / sizeof(int32_t) };
    size_t fields = irb_outline_searches(part->outline) * part->outline->settings.top;
    if (__builtin_mul_overflow(fields, FIELDS, &fields)) return damaged("top", error);
    IRB_TRY(read_column(npz, (column){"candidates", 'i', NULL, sizeof(int32_t), fields}, error));
    if (!(part->tally = irb_tally_create(part->outline))) return IRB_OUT_OF_MEMORY(error);

    irb_tally_array arrays[IRB_TALLY_ARRAYS];
    irb_tally_arrays(part->tally, arrays);
    for (const irb_tally_array *array = arrays; array < arrays + IRB_TALLY_ARRAYS; array++)
        IRB_TRY(is_sparse(array) ? read_sparse(npz, array, error)
                                 : read_column(npz, dense_column(array), error));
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
    if (!(part->outline = calloc(1, sizeof *part->outline))) return IRB_OUT_OF_MEMORY(error);
    column numbers[NUMBER_COLUMNS];
    list_numbers(part, numbers);
    IRB_TRY(read_columns(npz, numbers, NUMBER_COLUMNS, error));
    if (!irb_part_numbers_sound(part)) return damaged("settings", error);
    IRB_TRY(read_outline(npz, part->outline, error));
    return read_tally(npz, part, error);
}

irb_status irb_part_load(const char *path, irb_part *part, irb_error *error) {
    *part = (irb_part){0};
    return irb_blame(path, read_part(path, part, error), error);
}

void irb_part_clear(irb_part *part) {
    irb_outline_free(part->outline);
    irb_tally_free(part->tally);
    *part = (irb_part){0};
}

const char *irb_part_difference(const irb_part *a, const irb_part *b) {
    const char *difference = irb_identity_difference(&a->identity, &b->identity);
    if (difference) return difference;
    /* Only an edited file gets this far and still differs. */
    const irb_tally *x = a->tally, *y = b->tally;
    bool alike = a->outline->templates == b->outline->templates && x->entries == y->entries &&
                 x->comparators == y->comparators && x->shifts == y->shifts &&
                 x->group_length == y->group_length && x->audit_length == y->audit_length &&
                 x->top == y->top && a->info.all_pairs == b->info.all_pairs;
    return alike ? NULL : "another layout";
}
