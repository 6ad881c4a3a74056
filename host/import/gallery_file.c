#include "import/gallery_file.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>

#include "base/util.h"
#include "files/folder.h"
#include "import/bit_array.h"

enum { FORMAT_VERSION = 1, STRETCH_BYTES = 1 << 18, HUGE_PAGE_BYTES = 1 << 21 };

static const char *const field_keys[IRB_FIELDS] = {
    [IRB_NAME] = "names", [IRB_LABEL] = "labels", [IRB_SIDE] = "sides", [IRB_SESSION] = "sessions"};

/* An open file and what its headers say. */
typedef struct reading {
    irb_npz *npz;
    bool packed;
    irb_npy_type type; /* of the codes */
    irb_gallery *gallery;
    const irb_load_options *options;
} reading;

static bool same_shape(const irb_npy_type *a, const irb_npy_type *b) {
    return a->rank == b->rank && memcmp(a->shape, b->shape, sizeof a->shape) == 0;
}

static irb_status read_angles(irb_npz *npz, irb_shape *shape, irb_error *error) {
    int64_t angles = 0;
    IRB_TRY(irb_npz_integers(npz, "angles", &angles, 1, error));
    if (angles < 1 || angles > INT_MAX || irb_divide_up(angles, 8) != (size_t)shape->angles)
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "angles is %" PRId64 ", which does not fit packed rows of %d bytes", angles,
                        shape->angles);
    shape->angles = angles;
    return IRB_OK;
}

static irb_status create_gallery(reading *file, irb_error *error) {
    file->packed = irb_npz_has(file->npz, "format_version") || irb_npz_has(file->npz, "angles");
    if (file->packed) IRB_TRY(irb_npz_check_version(file->npz, FORMAT_VERSION, error));
    g_auto(irb_array) codes = {0};
    IRB_TRY(irb_npz_array(file->npz, "codes", &codes, error));
    file->type = codes.type;
    irb_shape shape;
    size_t count;
    IRB_TRY(irb_blame("codes", irb_bit_array_shape(&codes.type, &shape, &count, error), error));
    if (file->packed) IRB_TRY(read_angles(file->npz, &shape, error));
    return irb_gallery_create_within(shape, count, file->options->memory, &file->gallery, error);
}

/* A stretch at a time, for a gallery that is spooled. Fortran order has no stretches. */
static irb_status read_stretches(const reading *file, irb_array *array, uint8_t *rows,
                                 irb_error *error) {
    const irb_gallery *gallery = file->gallery;
    const irb_observer *observer = &file->options->observer, silent = {0};
    __typeof__(&irb_bit_array_read) read =
        file->packed ? irb_bit_array_read_packed : irb_bit_array_read;
    if (array->type.fortran_order)
        return read(array, gallery->shape, gallery->count, rows, observer, error);
    size_t most = irb_divide_up(STRETCH_BYTES, gallery->template_bytes);
    for (size_t first = 0; first < gallery->count; first += most) {
        size_t count = IRB_MIN(most, gallery->count - first);
        IRB_TRY(irb_progress(observer, first, gallery->count, error));
        IRB_TRY(read(array, gallery->shape, count, irb_gallery_rows(gallery, rows, first, count),
                     &silent, error));
    }
    return IRB_OK;
}

static irb_status read_rows(const reading *file, irb_array *array, uint8_t *rows,
                            irb_error *error) {
    if (!same_shape(&array->type, &file->type)) {
        g_autofree char *own = irb_npy_shape_text(&array->type);
        g_autofree char *wanted = irb_npy_shape_text(&file->type);
        return IRB_FAIL(error, IRB_ERROR_INPUT, "its shape is %s, but the codes' is %s", own,
                        wanted);
    }
    if (file->packed && (array->type.kind != 'u' || array->type.item_bytes != 1))
        return IRB_FAIL(error, IRB_ERROR_INPUT, "a packed gallery needs it as uint8");
    return read_stretches(file, array, rows, error);
}

/* Faulting in small pages would take a third of the time to load a large gallery. */
static void prefer_huge_pages(uint8_t *bytes, size_t size) {
    size_t lead = -(uintptr_t)bytes % HUGE_PAGE_BYTES;
    if (size >= lead + HUGE_PAGE_BYTES) madvise(bytes + lead, size - lead, MADV_HUGEPAGE);
}

static irb_status read_bits(const reading *file, const char *key, uint8_t *rows, irb_error *error) {
    g_auto(irb_array) array = {0};
    IRB_TRY(irb_npz_array(file->npz, key, &array, error));
    if (!file->gallery->spool)
        prefer_huge_pages(rows, file->gallery->count * file->gallery->template_bytes);
    return irb_blame(key, read_rows(file, &array, rows, error), error);
}

/* Masks under another key would be ignored, and every score would be wrong. */
static irb_status check_no_stray_masks(irb_npz *npz, irb_error *error) {
    for (size_t i = 0;; i++) {
        g_autofree char *key = irb_npz_name(npz, i);
        if (!key) return IRB_OK;
        if (g_regex_match_simple("mask|noise|^valid$", key, G_REGEX_CASELESS | G_REGEX_RAW, 0))
            return IRB_FAIL(error, IRB_ERROR_INPUT,
                            "it has '%s' but no 'masks'; save masks under that key, 1 for valid",
                            key);
    }
}

static irb_status read_masks(const reading *file, irb_error *error) {
    irb_gallery *gallery = file->gallery;
    if (irb_npz_has(file->npz, "masks")) return read_bits(file, "masks", gallery->masks, error);
    IRB_TRY(check_no_stray_masks(file->npz, error));
    if (file->options->masks)
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "it has no 'masks', and --masks does not serve an .npz gallery; save them "
                        "in it under that key");
    for (size_t i = 0; i < gallery->count; i++)
        irb_bit_rows_fill(gallery->shape, 1, irb_gallery_mask(gallery, i));
    return IRB_OK;
}

typedef struct text_target {
    irb_gallery *gallery;
    irb_field field;
} text_target;

static irb_status keep_text(void *context, size_t index, const char *text, irb_error *error) {
    const text_target *target = context;
    return irb_gallery_set_text(target->gallery, target->field, index, text, error);
}

irb_status irb_gallery_read_texts(irb_gallery *gallery, irb_field field, irb_array *texts,
                                  irb_error *error) {
    if (texts->count != gallery->count || texts->type.fortran_order) {
        g_autofree char *shape = irb_npy_shape_text(&texts->type);
        return IRB_FAIL(error, IRB_ERROR_INPUT, "its shape is %s, but there are %zu templates",
                        shape, gallery->count);
    }
    return irb_array_read_texts(texts, keep_text, &(text_target){gallery, field}, error);
}

static irb_status read_field(const reading *file, irb_field field, irb_error *error) {
    const char *key = field_keys[field];
    if (!irb_npz_has(file->npz, key)) return IRB_OK;
    g_auto(irb_array) array = {0};
    IRB_TRY(irb_npz_array(file->npz, key, &array, error));
    return irb_blame(key, irb_gallery_read_texts(file->gallery, field, &array, error), error);
}

static irb_status read_shifts(const reading *file, irb_error *error) {
    if (!irb_npz_has(file->npz, "shifts")) return IRB_OK;
    int64_t shifts = 0;
    IRB_TRY(irb_npz_integers(file->npz, "shifts", &shifts, 1, error));
    if (shifts < 0)
        return IRB_FAIL(error, IRB_ERROR_INPUT, "shifts is %" PRId64 ", below 0", shifts);
    irb_gallery_set_shifts(file->gallery, IRB_MIN(shifts, INT_MAX));
    return IRB_OK;
}

static irb_status read_arrays(reading *file, irb_error *error) {
    IRB_TRY(create_gallery(file, error));
    IRB_TRY(read_shifts(file, error));
    IRB_TRY(read_bits(file, "codes", file->gallery->codes, error));
    IRB_TRY(read_masks(file, error));
    for (int field = 0; field < IRB_FIELDS; field++) IRB_TRY(read_field(file, field, error));
    return IRB_OK;
}

irb_status irb_gallery_file_read(const char *path, const irb_load_options *options,
                                 irb_gallery **gallery, irb_error *error) {
    g_autoptr(irb_npz) npz = NULL;
    IRB_TRY(irb_npz_open(path, &npz, error));
    reading file = {.npz = npz, .options = options};
    irb_status status = read_arrays(&file, error);
    if (status != IRB_OK) g_clear_pointer(&file.gallery, irb_gallery_free);
    *gallery = file.gallery;
    return status;
}

irb_npy_type irb_packed_type(irb_shape shape, size_t count) {
    return IRB_NPY_TYPE('u', 1, count, shape.planes, shape.rings, irb_divide_up(shape.angles, 8));
}

irb_status irb_packed_gallery_save(const irb_packed_gallery *gallery, const char *path,
                                   irb_error *error) {
    const int64_t version = FORMAT_VERSION, angles = gallery->shape.angles,
                  shifts = gallery->shifts;
    irb_npy_type rows = irb_packed_type(gallery->shape, gallery->count);
    const irb_npz_entry always[] = {
        irb_npz_integer_entry("format_version", &version),
        irb_npz_integer_entry("angles", &angles),
        irb_npz_integer_entry("shifts", &shifts),
        {"codes", rows, gallery->codes},
        {"masks", rows, gallery->masks},
    };
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(irb_npz_entry));
    g_array_append_vals(entries, always, IRB_LENGTH(always));
    for (int field = 0; field < IRB_FIELDS; field++) {
        irb_npz_entry entry = {field_keys[field], IRB_NPY_TYPE('U', 0, gallery->count),
                               gallery->text[field]};
        if (entry.source.texts || entry.source.text) g_array_append_val(entries, entry);
    }
    g_array_append_vals(entries, gallery->extras, gallery->extra_count);
    return irb_npz_save(path, IRB_PRIVATE, (irb_npz_entry *)entries->data, entries->len, error);
}

static const char *index_as_name(void *buffer, size_t index) {
    irb_name_buffer *name = buffer;
    snprintf(name->digits, sizeof name->digits, "%zu", index);
    return name->digits;
}

irb_status irb_gallery_save(const irb_gallery *gallery, const char *path, irb_error *error) {
    irb_packed_gallery packed = {.shape = gallery->shape,
                                 .count = gallery->count,
                                 .shifts = gallery->shifts,
                                 .codes.data = gallery->codes,
                                 .masks.data = gallery->masks};
    for (int field = 0; field < IRB_FIELDS; field++)
        packed.text[field].texts = (const char *const *)gallery->text[field];
    irb_name_buffer buffer;
    if (!gallery->text[IRB_NAME])
        packed.text[IRB_NAME] = (irb_npz_source){.text = index_as_name, .context = &buffer};
    return irb_packed_gallery_save(&packed, path, error);
}
