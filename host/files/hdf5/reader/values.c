/* Reads a dataset's items, in the form that an irb_array has them. */
#include <string.h>

#include "files/hdf5/reader/reader.h"

enum { PIECE_BYTES = 1 << 22 };

static irb_status unreadable(irb_error *error) {
    return IRB_HDF5_DAMAGED(error, "its values cannot be read");
}

static irb_status resize(GByteArray *items, double bytes, irb_error *error) {
    if (bytes > IRB_HDF5_MAX_REPLY)
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "%.0f MB of it would have to be read at once, and the limit is %.0f MB",
                        bytes / 1e6, IRB_HDF5_MAX_REPLY / 1e6);
    begin_step(bytes);
    g_byte_array_set_size(items, bytes);
    if (items->len) memset(items->data, 0, items->len);
    return IRB_OK;
}

irb_status read_numbers(hid_t data, const dataset *set, uint64_t offset, GByteArray *items,
                        irb_error *error) {
    hsize_t start[IRB_NPY_MAX_RANK] = {0}, size[IRB_NPY_MAX_RANK];
    memcpy(size, set->size, sizeof size);
    uint64_t row_bytes = set->item_bytes;
    for (int axis = 1; axis < set->rank; axis++) row_bytes *= size[axis];
    if (!row_bytes) return IRB_OK;
    /* Whole chunks where they fit in a reply, so that none is inflated twice. */
    hsize_t step = CLAMP(IRB_HDF5_MAX_REPLY / row_bytes, 1, set->chunk_rows);
    start[0] = offset / row_bytes;
    size[0] =
        set->rank ? MIN(size[0] - start[0], MAX(PIECE_BYTES / row_bytes / step, 1) * step) : 1;
    IRB_TRY(resize(items, (double)size[0] * row_bytes, error));

    g_auto(handle) stored = H5Dget_type(data), type = H5Tget_native_type(stored, H5T_DIR_DEFAULT);
    g_auto(handle) from = H5Dget_space(data), to = H5Screate_simple(set->rank, size, NULL);
    if (set->rank && H5Sselect_hyperslab(from, H5S_SELECT_SET, start, NULL, size, NULL) < 0)
        return unreadable(error);
    return H5Dread(data, type, to, from, H5P_DEFAULT, items->data) < 0 ? unreadable(error) : IRB_OK;
}

/* MATLAB's matrix has a text in each row, padded with spaces, and is stored column by column. */
static irb_status read_matlab_text(hid_t data, const dataset *set, GByteArray *items,
                                   irb_error *error) {
    size_t length = set->size[0], rows = set->size[1];
    IRB_TRY(resize(items, (double)rows * length * sizeof(gunichar), error));
    g_autofree gunichar2 *units = g_new(gunichar2, rows * length);
    g_autofree gunichar2 *row = g_new(gunichar2, length);
    if (H5Dread(data, H5T_NATIVE_UINT16, H5S_ALL, H5S_ALL, H5P_DEFAULT, units) < 0)
        return unreadable(error);
    for (size_t r = 0; r < rows; r++) {
        for (size_t i = 0; i < length; i++) row[i] = units[i * rows + r];
        glong used;
        g_autofree gunichar *text = g_utf16_to_ucs4(row, length, NULL, &used, NULL);
        if (!text) return unreadable(error);
        while (used && text[used - 1] == ' ') used--;
        memcpy(items->data + r * length * sizeof *text, text, used * sizeof *text);
    }
    return IRB_OK;
}

static irb_status read_varying_text(hid_t data, hid_t type, size_t count, dataset *set,
                                    GByteArray *items, irb_error *error) {
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(free);
    g_ptr_array_set_size(texts, count);
    if (count && H5Dread(data, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, texts->pdata) < 0)
        return unreadable(error);
    size_t longest = 1;
    for (size_t i = 0; i < count; i++)
        if (texts->pdata[i]) longest = MAX(longest, strlen(texts->pdata[i]));
    if (longest > IRB_HDF5_MAX_TEXT)
        return IRB_FAIL(error, IRB_ERROR_INPUT, "it holds a text of %zu bytes", longest);
    set->entry.type.item_bytes = longest;
    IRB_TRY(resize(items, (double)count * longest, error));
    for (size_t i = 0; i < count; i++)
        if (texts->pdata[i])
            memcpy(items->data + i * longest, texts->pdata[i], strlen(texts->pdata[i]));
    return IRB_OK;
}

irb_status read_text(hid_t data, dataset *set, GByteArray *items, irb_error *error) {
    if (set->entry.type.kind == 'U') return read_matlab_text(data, set, items, error);
    g_auto(handle) type = H5Dget_type(data), space = H5Dget_space(data);
    size_t count = H5Sget_simple_extent_npoints(space);
    IRB_TRY(resize(items, (double)count * set->item_bytes, error));
    if (H5Tis_variable_str(type) > 0)
        return read_varying_text(data, type, count, set, items, error);
    g_auto(handle) padded = H5Tcopy(type); /* with zeros, where Fortran has spaces */
    H5Tset_strpad(padded, H5T_STR_NULLPAD);
    herr_t outcome = H5Dread(data, padded, H5S_ALL, H5S_ALL, H5P_DEFAULT, items->data);
    return outcome < 0 ? unreadable(error) : IRB_OK;
}
