/* The parts of irisbatch-hdf5. */
#ifndef IRB_FILES_HDF5_READER_H
#define IRB_FILES_HDF5_READER_H

#include <hdf5.h>

#include "base/error.h"
#include "files/hdf5/protocol.h"

/* g_auto(handle) closes any of HDF5's objects. A handle is negative where HDF5 has refused. */
typedef hid_t handle;
static inline void handle_clear(const handle *object) {
    if (*object >= 0) H5Idec_ref(*object);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(handle, handle_clear)

typedef struct dataset {
    irb_hdf5_entry entry;
    hobj_ref_t reference;
    /* As it is stored, which for MATLAB is the entry's shape backwards. */
    int rank;
    hsize_t size[IRB_NPY_MAX_RANK];
    size_t item_bytes;
    hsize_t chunk_rows; /* along the first axis; found by check_storage() */
} dataset;

static inline handle open_dataset(hid_t file, const dataset *set) {
    return H5Rdereference2(file, H5P_DEFAULT, H5R_OBJECT, &set->reference);
}

/* Adds every dataset of the file to an array of them. */
irb_status list_datasets(hid_t file, bool matlab, GArray *datasets, irb_error *error);

/* Refuses a dataset unless every byte of it is in this file. */
irb_status check_storage(hid_t data, dataset *set, irb_error *error);

/* Reads all of a dataset of text, and settles its entry's item_bytes. */
irb_status read_text(hid_t data, dataset *set, GByteArray *items, irb_error *error);

/* Reads some megabytes of numbers, from byte `offset`. */
irb_status read_numbers(hid_t data, const dataset *set, uint64_t offset, GByteArray *items,
                        irb_error *error);

/* Announces the next step, which handles about `bytes`. If that stalls, the process ends. */
void begin_step(double bytes);

#endif
