/* The arrays beside a stack of codes: a column of text or numbers for its templates, or a fact
 * about all of them. */
#include <math.h>
#include <string.h>

#include "base/util.h"
#include "files/folder.h"
#include "files/table.h"
#include "import/gallery_file.h"
#include "import/keys.h"

/* Other names for the fields. They count only if the array has an item for each template. */
static const char *const field_synonyms[IRB_FIELDS] = {
    [IRB_NAME] = "name|names|filename|filenames",
    [IRB_LABEL] = "label|labels",
    [IRB_SIDE] = "side|sides",
    [IRB_SESSION] = "session|sessions",
};

typedef struct column_target {
    irb_gallery *gallery;
    int column;
} column_target;

static irb_status keep_text(void *context, size_t index, const char *text, irb_error *error) {
    const column_target *target = context;
    return irb_gallery_set_text(target->gallery, target->column, index, text, error);
}

/* Writes a number in few digits, but enough to read back as the same. */
static const char *real_text(double value, bool is_double, char text[G_ASCII_DTOSTR_BUF_SIZE]) {
    if (isnan(value)) return "";
    g_ascii_formatd(text, G_ASCII_DTOSTR_BUF_SIZE, is_double ? "%.15g" : "%.7g", value);
    double back = g_ascii_strtod(text, NULL);
    if (is_double ? back == value : (float)back == (float)value) return text;
    return g_ascii_formatd(text, G_ASCII_DTOSTR_BUF_SIZE, is_double ? "%.17g" : "%.9g", value);
}

irb_status irb_gallery_read_column(irb_gallery *gallery, int column, irb_array *array,
                                   irb_error *error) {
    if (array->count != gallery->count || array->type.fortran_order) {
        g_autofree char *shape = irb_npy_shape_text(&array->type);
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "its shape is %s, but there are %zu templates, unless their axes are in "
                        "another order (--axes)",
                        shape, gallery->count);
    }
    if (column < IRB_FIELDS || array->type.kind != 'f')
        return irb_array_read_texts(array, keep_text, &(column_target){gallery, column}, error);
    g_autofree double *values = g_try_new(double, array->count);
    if (!values) return IRB_OUT_OF_MEMORY(error);
    IRB_TRY(irb_array_read_reals(array, values, array->count, error));
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    for (size_t i = 0; i < array->count; i++)
        IRB_TRY(irb_gallery_set_text(
            gallery, column, i, real_text(values[i], array->type.item_bytes == 8, text), error));
    return IRB_OK;
}

static irb_status read_count(irb_array *array, int64_t *value, irb_error *error) {
    if (array->count != 1) return IRB_FAIL(error, IRB_ERROR_INPUT, "it is not one number");
    IRB_TRY(irb_array_read_integers(array, value, 1, error));
    return *value < 0 ? IRB_FAIL(error, IRB_ERROR_INPUT, "it is below 0") : IRB_OK;
}

static irb_status read_shifts(irb_gallery *gallery, irb_array *array, irb_error *error) {
    int64_t shifts;
    IRB_TRY(read_count(array, &shifts, error));
    irb_gallery_set_shifts(gallery, IRB_MIN(shifts, IRB_MAX_BITS));
    return IRB_OK;
}

static irb_status read_trust(irb_gallery *gallery, irb_array *array, irb_error *error) {
    int64_t trusted;
    IRB_TRY(read_count(array, &trusted, error));
    gallery->trusted = trusted != 0;
    return IRB_OK;
}

static irb_status keep_origin(void *gallery, size_t index, const char *text, irb_error *error) {
    (void)index;
    return irb_gallery_set_origin(gallery, text, error);
}

static irb_status read_origin(irb_gallery *gallery, irb_array *array, irb_error *error) {
    return irb_array_read_texts(array, keep_origin, gallery, error);
}

static irb_status keep_rotation(void *gallery, size_t index, const char *text, irb_error *error) {
    (void)index;
    bool whole = strcmp(text, "whole") == 0;
    irb_gallery_set_rotation(gallery, whole ? IRB_ROTATE_WHOLE : IRB_ROTATE_RINGS);
    if (whole || strcmp(text, "rings") == 0) return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_INPUT, "it is '%s', not rings or whole", text);
}

static irb_status read_rotation(irb_gallery *gallery, irb_array *array, irb_error *error) {
    return irb_array_read_texts(array, keep_rotation, gallery, error);
}

/* A name comes first, and then its reason. */
static irb_status keep_failure(void *context, size_t index, const char *text, irb_error *error) {
    irb_gallery *gallery = context;
    if (index % 2 == 0) return irb_gallery_add_failure(gallery, text, "", error);
    const char **reason = &gallery->failures[gallery->failure_count - 1].reason;
    return (*reason = irb_gallery_keep_text(gallery, text)) ? IRB_OK : IRB_OUT_OF_MEMORY(error);
}

static irb_status read_failures(irb_gallery *gallery, irb_array *array, irb_error *error) {
    return irb_array_read_texts(array, keep_failure, gallery, error);
}

typedef irb_status fact_reader(irb_gallery *gallery, irb_array *array, irb_error *error);

/* A user's own array may have one of these keys, so its form must fit too. */
static fact_reader *reader_of_fact(const char *key, const irb_npy_type *type, bool is_packed) {
    bool is_text = irb_npy_holds_text(type), is_one = irb_npy_count(type) == 1;
    if (strcmp(key, "shifts") == 0) return read_shifts;
    if (strcmp(key, "trusted") == 0 && is_packed) return read_trust;
    if (strcmp(key, "origin") == 0 && is_text && is_one && is_packed) return read_origin;
    if (strcmp(key, "rotation") == 0 && is_text && is_one) return read_rotation;
    bool is_pairs = type->rank == 2 && type->shape[1] == 2 && !type->fortran_order;
    return strcmp(key, "failures") == 0 && is_text && is_pairs ? read_failures : NULL;
}

/* The field that a key must fill, or -1. */
static int field_of_key(const char *key) {
    for (int field = 0; field < IRB_FIELDS; field++)
        if (strcmp(key, irb_field_keys[field]) == 0) return field;
    return -1;
}

static bool tells_of_people(const irb_container *file) {
    for (guint i = 0; i < file->members->len; i++)
        if (irb_heading_is(irb_member_key(file->members->pdata[i]),
                           "subject|subjectid|person|personid"))
            return true;
    return false;
}

/* The column for an array of the user's that has an item for each template, or -1 for none. Only a
 * table's `eye` is taken for labels, and only if it cannot be the side of a person. */
static irb_status column_of_key(irb_gallery *gallery, const irb_container *file, const char *key,
                                int *column, irb_error *error) {
    *column = -1;
    bool is_eye = irb_heading_is(key, "eye");
    for (int field = 0; field < IRB_FIELDS; field++) {
        if (!irb_heading_is(key, field_synonyms[field]) && !(is_eye && field == IRB_LABEL))
            continue;
        bool in_doubt = is_eye && (file->kind != IRB_CONTAINER_TEXT || tells_of_people(file));
        if (!in_doubt && !gallery->text[field]) *column = field;
        return IRB_OK;
    }
    if (gallery->columns == IRB_MAX_COLUMNS || !g_utf8_validate(key, -1, NULL)) return IRB_OK;
    return irb_gallery_add_column(gallery, key, column, error);
}

static irb_status read_detail(irb_gallery *gallery, const irb_container *file, const char *key,
                              const irb_member *member, irb_error *error) {
    bool is_packed = irb_is_gallery_file(file);
    bool is_saved_column = is_packed && g_str_has_prefix(key, IRB_COLUMN_PREFIX);
    int column = field_of_key(key);
    g_auto(irb_array) array = {0};
    irb_status status = irb_container_open(file, member, &array, error);
    /* Any other array, such as a pickled note, may be beyond reading. */
    if (status != IRB_OK)
        return column >= 0 || is_saved_column || strcmp(key, "shifts") == 0 ? status : IRB_OK;

    fact_reader *read_fact = reader_of_fact(key, &array.type, is_packed);
    if (read_fact) return read_fact(gallery, &array, error);
    if (is_saved_column)
        IRB_TRY(irb_gallery_add_column(gallery, key + strlen(IRB_COLUMN_PREFIX), &column, error));
    else if (column < 0 && array.count == gallery->count && array.count > 1 &&
             !array.type.fortran_order)
        IRB_TRY(column_of_key(gallery, file, key, &column, error));
    return column < 0 ? IRB_OK : irb_gallery_read_column(gallery, column, &array, error);
}

irb_status irb_gallery_read_details(irb_gallery *gallery, const irb_container *file,
                                    const irb_member *codes, irb_error *error) {
    size_t group = irb_member_key(codes) - codes->name;
    for (guint i = 0; i < file->members->len; i++) {
        const irb_member *member = file->members->pdata[i];
        if (member == codes || member->is_null) continue;
        const char *key =
            member->name + (strncmp(member->name, codes->name, group) == 0 ? group : 0);
        IRB_TRY(irb_blame(member->name, read_detail(gallery, file, key, member, error), error));
    }
    return IRB_OK;
}
