/* HDF5 believes what a file says of itself: it reads zeros for a chunk that a damaged index has
 * lost, and reads past the end of one that is shorter than claimed. So a matrix is read only once
 * its type is a known one, and every byte of it is accounted for. */
#include <hdf5.h>
#include <string.h>
#include <zlib.h>

#include "base/util.h"
#include "files/mat/versions.h"

/* Of all a matrix's chunks, which may overhang it. The largest template, as doubles, takes 8 MB. */
enum { MAX_CHUNKED_BYTES = 1 << 27, FLETCHER_BYTES = 4 };

// clang-format off
#define SYMBOLS(X) \
    X(H5Eset_auto2) X(H5Idec_ref) X(H5Fopen) X(H5Gget_info) X(H5Lget_name_by_idx) \
    X(H5Dopen2) X(H5Dget_space) X(H5Dget_type) X(H5Dget_create_plist) X(H5Dget_storage_size) \
    X(H5Dget_chunk_storage_size) X(H5Dread_chunk) X(H5Dread) \
    X(H5Sget_simple_extent_ndims) X(H5Sget_simple_extent_dims) \
    X(H5Tget_size) X(H5Tget_class) X(H5Tget_super) X(H5Tequal) \
    X(H5Pget_layout) X(H5Pget_external_count) X(H5Pget_chunk) X(H5Pget_nfilters) X(H5Pget_filter2) \
    X(H5T_NATIVE_DOUBLE_g)
#define NUMBER_TYPES(X) \
    X(IEEE_F64) X(IEEE_F32) X(STD_U8) X(STD_I8) X(STD_U16) X(STD_I16) X(STD_U32) X(STD_I32) \
    X(STD_U64) X(STD_I64)
// clang-format on

#define BOTH_BYTE_ORDERS(type) "H5T_" #type "LE_g", "H5T_" #type "BE_g",

static const char *const symbols[] = {SYMBOLS(IRB_NAME_OF)};
static const char *const number_types[] = {NUMBER_TYPES(BOTH_BYTE_ORDERS)};

typedef struct {
    union {
        struct {
            SYMBOLS(IRB_POINTER_TO)
        };
        void *symbols[IRB_LENGTH(symbols)];
    };
    void *number_types[IRB_LENGTH(number_types)]; /* each to a hid_t */
} library;

/* Handles are negative where HDF5 has refused. Sizes are {columns, rows}, as MATLAB stores them. */
typedef struct {
    const library *h5;
    hid_t data, space, type, storage;
    hsize_t size[2];
    size_t item_bytes;
} variable;

static void variable_clear(variable *v) {
    const hid_t handles[] = {v->storage, v->type, v->space, v->data};
    for (size_t i = 0; i < IRB_LENGTH(handles); i++)
        if (handles[i] >= 0) v->h5->H5Idec_ref(handles[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(variable, variable_clear)

static variable open_variable(const library *h5, hid_t file, const char *name) {
    hid_t data = h5->H5Dopen2(file, name, H5P_DEFAULT), type = h5->H5Dget_type(data);
    return (variable){.h5 = h5,
                      .data = data,
                      .space = h5->H5Dget_space(data),
                      .type = type,
                      .storage = h5->H5Dget_create_plist(data),
                      .item_bytes = h5->H5Tget_size(type)};
}

static bool is_number_type(const library *h5, hid_t type) {
    for (size_t i = 0; i < IRB_LENGTH(number_types); i++)
        if (h5->H5Tequal(type, *(const hid_t *)h5->number_types[i]) > 0) return true;
    return false;
}

/* h5py stores booleans as an enumeration. */
static bool holds_numbers(const variable *v) {
    const library *h5 = v->h5;
    if (h5->H5Tget_class(v->type) != H5T_ENUM) return is_number_type(h5, v->type);
    hid_t base = h5->H5Tget_super(v->type);
    bool known = is_number_type(h5, base) && h5->H5Tget_size(base) == v->item_bytes;
    h5->H5Idec_ref(base);
    return known;
}

/* What a whole chunk comes to once the variable's filters have been at it. */
typedef struct {
    size_t bytes; /* before it is deflated, if it is */
    bool deflated;
} chunk_form;

static irb_status apply_filters(const variable *v, chunk_form *form, irb_error *error) {
    for (int i = 0; i < v->h5->H5Pget_nfilters(v->storage); i++) {
        H5Z_filter_t filter = v->h5->H5Pget_filter2(v->storage, i, NULL, NULL, NULL, 0, NULL, NULL);
        if (filter == H5Z_FILTER_DEFLATE)
            form->deflated = true;
        else if (filter == H5Z_FILTER_FLETCHER32)
            form->bytes += form->deflated ? 0 : FLETCHER_BYTES;
        else if (filter != H5Z_FILTER_SHUFFLE)
            return IRB_FAIL(error, IRB_ERROR_INPUT,
                            "it is packed with HDF5 filter %d; save it with gzip, as MATLAB does",
                            filter);
    }
    return IRB_OK;
}

static irb_status values_missing(irb_error *error) {
    return irb_mat_damaged("some of its values are missing", error);
}

static irb_status check_chunk(const variable *v, const hsize_t corner[2], hsize_t stored_bytes,
                              chunk_form form, irb_error *error) {
    if (!form.deflated) return stored_bytes == form.bytes ? IRB_OK : values_missing(error);
    if (!stored_bytes || stored_bytes > compressBound(2 * form.bytes)) return values_missing(error);
    g_autofree Bytef *stored = g_try_malloc(stored_bytes), *inflated = g_try_malloc(form.bytes);
    if (!stored || !inflated) return IRB_OUT_OF_MEMORY(error);

    uint32_t skipped_filters;
    uLongf bytes = form.bytes;
    if (v->h5->H5Dread_chunk(v->data, H5P_DEFAULT, corner, &skipped_filters, stored) < 0 ||
        skipped_filters || uncompress(inflated, &bytes, stored, stored_bytes) != Z_OK ||
        bytes != form.bytes)
        return irb_mat_damaged("its values cannot be decoded", error);
    return IRB_OK;
}

static irb_status check_chunks(const variable *v, irb_error *error) {
    hsize_t size[2], corner[2], total = 0;
    if (v->h5->H5Pget_chunk(v->storage, 2, size) != 2 || !size[0] || !size[1] ||
        (double)irb_round_up(v->size[0], size[0]) * irb_round_up(v->size[1], size[1]) >
            (double)MAX_CHUNKED_BYTES / v->item_bytes)
        return irb_mat_damaged("its chunks do not fit it", error);
    chunk_form form = {size[0] * size[1] * v->item_bytes, false};
    IRB_TRY(apply_filters(v, &form, error));
    for (corner[0] = 0; corner[0] < v->size[0]; corner[0] += size[0])
        for (corner[1] = 0; corner[1] < v->size[1]; corner[1] += size[1]) {
            hsize_t stored_bytes = 0;
            v->h5->H5Dget_chunk_storage_size(v->data, corner, &stored_bytes);
            IRB_TRY(check_chunk(v, corner, stored_bytes, form, error));
            total += stored_bytes;
        }
    /* Without filters, HDF5 gives the size that a chunk should have. Only this sum is real. */
    return total == v->h5->H5Dget_storage_size(v->data) ? IRB_OK : values_missing(error);
}

static irb_status check_storage(const variable *v, irb_error *error) {
    H5D_layout_t layout = v->h5->H5Pget_layout(v->storage);
    if (layout == H5D_CHUNKED) return check_chunks(v, error);
    bool in_this_file = (layout == H5D_COMPACT || layout == H5D_CONTIGUOUS) &&
                        v->h5->H5Pget_external_count(v->storage) == 0;
    if (in_this_file &&
        v->h5->H5Dget_storage_size(v->data) == v->size[0] * v->size[1] * v->item_bytes)
        return IRB_OK;
    return values_missing(error);
}

static irb_status read_matrix(const library *h5, hid_t file, const char *name, irb_mat_bits *matrix,
                              irb_error *error) {
    g_auto(variable) v = open_variable(h5, file, name);
    if (!holds_numbers(&v) || h5->H5Sget_simple_extent_ndims(v.space) != 2)
        return irb_mat_no_matrix(error);
    h5->H5Sget_simple_extent_dims(v.space, v.size, NULL);
    IRB_TRY(irb_mat_bits_create(matrix, v.size[1], v.size[0], error));
    IRB_TRY(check_storage(&v, error));

    size_t count = v.size[0] * v.size[1];
    g_autofree double *values = g_try_new(double, count);
    if (!values) return IRB_OUT_OF_MEMORY(error);
    if (h5->H5Dread(v.data, *h5->H5T_NATIVE_DOUBLE_g, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) < 0)
        return irb_mat_damaged("its values cannot be read", error);
    for (size_t i = 0; i < count; i++) IRB_TRY(irb_mat_bits_set(matrix, i, values[i], error));
    return IRB_OK;
}

/* Goes down the list of variables, since a look-up in a damaged one can simply find nothing. */
static irb_status read_file(const library *h5, hid_t file, const char *const *names,
                            irb_mat_bits *const *matrices, irb_error *error) {
    H5G_info_t list;
    if (h5->H5Gget_info(file, &list) < 0 || !list.nlinks)
        return irb_mat_damaged("no variable can be read", error);
    for (hsize_t number = 0; number < list.nlinks; number++) {
        char name[64]; /* as long as MATLAB allows */
        if (h5->H5Lget_name_by_idx(file, ".", H5_INDEX_NAME, H5_ITER_INC, number, name, sizeof name,
                                   H5P_DEFAULT) < 0)
            return irb_mat_damaged("a variable has no name", error);
        for (int i = 0; names[i]; i++)
            if (strcmp(name, names[i]) == 0 && !matrices[i]->bits)
                IRB_TRY(irb_blame(name, read_matrix(h5, file, name, matrices[i], error), error));
    }
    return IRB_OK;
}

irb_status irb_mat_v73_read(const char *path, const char *const *names,
                            irb_mat_bits *const *matrices, irb_error *error) {
    library h5;
    IRB_TRY(irb_mat_load(IRB_HDF5_SONAME, symbols, h5.symbols, IRB_LENGTH(symbols), error));
    IRB_TRY(irb_mat_load(IRB_HDF5_SONAME, number_types, h5.number_types, IRB_LENGTH(number_types),
                         error));
    h5.H5Eset_auto2(H5E_DEFAULT, NULL, NULL); /* or it would print */
    enum { READ_ONLY = 0 };                   /* H5F_ACC_RDONLY hides a call to the library */
    hid_t file = h5.H5Fopen(path, READ_ONLY, H5P_DEFAULT);
    irb_status status = read_file(&h5, file, names, matrices, error);
    if (file >= 0) h5.H5Idec_ref(file);
    return status;
}
