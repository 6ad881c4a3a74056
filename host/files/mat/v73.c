/* MATLAB's version 7.3, which is HDF5. */
#include "files/hdf5/hdf5.h"
#include "files/mat/versions.h"

static irb_status read_matrix(irb_hdf5 *file, size_t index, irb_mat_bits *matrix,
                              irb_error *error) {
    const irb_npy_type *type = &irb_hdf5_entry_at(file, index)->type;
    if (!type->kind || !strchr("iuf", type->kind) || type->rank != 2)
        return irb_mat_no_matrix(error);
    IRB_TRY(irb_mat_bits_create(matrix, type->shape[0], type->shape[1], error));
    g_auto(irb_array) array = {0};
    IRB_TRY(irb_hdf5_array(file, index, &array, error));
    return irb_array_read_bits(&array, matrix->bits, array.count, error);
}

irb_status irb_mat_v73_read(const char *path, const char *const *names,
                            irb_mat_bits *const *matrices, irb_error *error) {
    g_autoptr(irb_hdf5) file = NULL;
    IRB_TRY(irb_hdf5_open(path, &file, error));
    const irb_hdf5_entry *entry;
    for (size_t index = 0; (entry = irb_hdf5_entry_at(file, index)); index++)
        for (int i = 0; names[i]; i++)
            if (g_str_equal(entry->name, names[i]))
                IRB_TRY(irb_blame(names[i], read_matrix(file, index, matrices[i], error), error));
    return IRB_OK;
}
