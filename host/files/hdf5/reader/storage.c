/* HDF5 believes what a file says of itself: it reads zeros for a chunk that a damaged index has
 * lost, and reads past the end of one that is shorter than claimed. So a dataset is read only once
 * every byte of it is accounted for. */
#include <zlib.h>

#include "files/hdf5/reader/reader.h"

enum { FLETCHER_BYTES = 4 };

/* What a whole chunk comes to once the dataset's filters have been at it. */
typedef struct {
    size_t bytes; /* before it is deflated, if it is */
    bool deflated;
} chunk_form;

static irb_status apply_filters(hid_t storage, chunk_form *form, irb_error *error) {
    for (int i = 0; i < H5Pget_nfilters(storage); i++) {
        H5Z_filter_t filter = H5Pget_filter2(storage, i, NULL, NULL, NULL, 0, NULL, NULL);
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
    return IRB_HDF5_DAMAGED(error, "some of its values are missing");
}

static bool read_chunk(hid_t data, const hsize_t *corner, void *bytes, size_t size) {
    uint32_t skipped_filters = 0;
#if H5_VERSION_GE(2, 0, 0)
    herr_t outcome = H5Dread_chunk2(data, H5P_DEFAULT, corner, &skipped_filters, bytes, &size);
#else
    (void)size;
    herr_t outcome = H5Dread_chunk(data, H5P_DEFAULT, corner, &skipped_filters, bytes);
#endif
    return outcome >= 0 && !skipped_filters;
}

static irb_status check_chunk(hid_t data, const hsize_t *corner, hsize_t stored_bytes,
                              chunk_form form, irb_error *error) {
    if (!form.deflated) return stored_bytes == form.bytes ? IRB_OK : values_missing(error);
    if (!stored_bytes || stored_bytes > compressBound(2 * form.bytes)) return values_missing(error);
    g_autofree Bytef *stored = g_try_malloc(stored_bytes), *inflated = g_try_malloc(form.bytes);
    if (!stored || !inflated) return IRB_OUT_OF_MEMORY(error);
    uLongf bytes = form.bytes;
    if (!read_chunk(data, corner, stored, stored_bytes) ||
        uncompress(inflated, &bytes, stored, stored_bytes) != Z_OK || bytes != form.bytes)
        return IRB_HDF5_DAMAGED(error, "its values cannot be decoded");
    return IRB_OK;
}

/* Moves to the next chunk's corner; false after the last. */
static bool advance(hsize_t *corner, const hsize_t *chunk, const dataset *set) {
    for (int axis = set->rank - 1; axis >= 0; axis--) {
        if ((corner[axis] += chunk[axis]) < set->size[axis]) return true;
        corner[axis] = 0;
    }
    return false;
}

static double bytes_in(const hsize_t *size, const dataset *set) {
    double bytes = set->item_bytes;
    for (int axis = 0; axis < set->rank; axis++) bytes *= size[axis];
    return bytes;
}

static irb_status check_chunks(hid_t data, hid_t storage, dataset *set, irb_error *error) {
    hsize_t chunk[IRB_NPY_MAX_RANK] = {0}, corner[IRB_NPY_MAX_RANK] = {0}, total = 0;
    if (H5Pget_chunk(storage, set->rank, chunk) != set->rank || !bytes_in(chunk, set) ||
        bytes_in(chunk, set) > IRB_HDF5_MAX_REPLY)
        return IRB_HDF5_DAMAGED(error, "its chunks do not fit it");
    set->chunk_rows = chunk[0];
    chunk_form form = {bytes_in(chunk, set), false};
    IRB_TRY(apply_filters(storage, &form, error));
    do {
        begin_step(form.bytes);
        hsize_t stored_bytes = 0;
        H5Dget_chunk_storage_size(data, corner, &stored_bytes);
        IRB_TRY(check_chunk(data, corner, stored_bytes, form, error));
        total += stored_bytes;
    } while (advance(corner, chunk, set));
    /* Without filters, HDF5 gives the size that a chunk should have. Only this sum is real. */
    return total == H5Dget_storage_size(data) ? IRB_OK : values_missing(error);
}

irb_status check_storage(hid_t data, dataset *set, irb_error *error) {
    set->chunk_rows = 1;
    if (!bytes_in(set->size, set)) return IRB_OK;
    g_auto(handle) storage = H5Dget_create_plist(data);
    H5D_layout_t layout = H5Pget_layout(storage);
    if (layout == H5D_CHUNKED) return check_chunks(data, storage, set, error);
    bool in_this_file =
        (layout == H5D_COMPACT || layout == H5D_CONTIGUOUS) && H5Pget_external_count(storage) == 0;
    bool whole = in_this_file && H5Dget_storage_size(data) == bytes_in(set->size, set);
    return whole ? IRB_OK : values_missing(error);
}
