/* What the library and irisbatch-hdf5 say to each other, over a socket. Both come from one build,
 * so structs travel as they lie in memory. Each request gets one reply. */
#ifndef IRB_FILES_HDF5_PROTOCOL_H
#define IRB_FILES_HDF5_PROTOCOL_H

#include "files/npy.h"

/* `name` is the path from the root, as "eyes/codes", and a MATLAB cell's is as "codes{1}". Entries
 * come in the order of the names, and then of the cells.
 *
 * A MATLAB array has MATLAB's own shape, in Fortran order, and its text has kind 'U' and an item to
 * each row. Other text has kind 'S'; its item_bytes is 0 until it is opened, if its length varies.
 * The kind is 0 for all that cannot be read, such as records and complex numbers. */
typedef struct irb_hdf5_entry {
    char name[256];
    irb_npy_type type;
} irb_hdf5_entry;

typedef enum irb_hdf5_verb {
    IRB_HDF5_OPEN,  /* the file at `path`; the reply is all its irb_hdf5_entry */
    IRB_HDF5_CHECK, /* that array `index` is stored whole; the reply is its irb_npy_type */
    IRB_HDF5_READ,  /* array `index` from byte `offset`; the reply is as much as is convenient */
    IRB_HDF5_CLOSE,
} irb_hdf5_verb;

typedef struct irb_hdf5_request {
    irb_hdf5_verb verb;
    uint64_t index, offset; /* an offset is 0, or where the last reply ended */
    char path[4096];
} irb_hdf5_request;

/* `size` bytes follow: the answer or, after a failure, the message. */
typedef struct irb_hdf5_reply {
    uint64_t status, size;
} irb_hdf5_reply;

enum { IRB_HDF5_MAX_REPLY = 1 << 30, IRB_HDF5_MAX_TEXT = 1 << 18 };

#define IRB_HDF5_DAMAGED(error, cause) \
    IRB_FAIL(error, IRB_ERROR_INPUT, "the file is damaged (%s)", cause)

#endif
