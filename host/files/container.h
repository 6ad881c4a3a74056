/* The arrays in a file, whatever its kind: NumPy, MATLAB, HDF5, JSON, rows of text or an image.
 * Messages do not name the file: see irb_blame() in files/folder.h. */
#ifndef IRB_FILES_CONTAINER_H
#define IRB_FILES_CONTAINER_H

#include "files/npy.h"

typedef enum irb_container_kind {
    IRB_CONTAINER_JSON,
    IRB_CONTAINER_MATLAB,
    IRB_CONTAINER_HDF5,
    IRB_CONTAINER_NPZ,
    IRB_CONTAINER_NPY,
    IRB_CONTAINER_TEXT,
    IRB_CONTAINER_IMAGE,
    IRB_CONTAINER_KINDS,
} irb_container_kind;

/* One array of a file. */
typedef struct irb_member {
    /* "codes", or "run/1/codes" inside groups, objects or structures; "" for a file's only array.
     */
    char *name;
    irb_npy_type type;
    GBytes *items; /* NULL if the container fetches them, and the type, when they are wanted */
    void *handle;  /* the container's own */
    char *fault;   /* why it cannot be read, which matters only if it is wanted */
    bool is_null;  /* JSON's null */
    bool stacked;  /* its last axis runs through what were MATLAB cells */
    bool lossy;    /* a JPEG's pixels */
} irb_member;

typedef struct irb_container {
    irb_container_kind kind;
    GPtrArray *members; /* of irb_member, in the file's order */
    GHashTable *by_name;
    void *source;
    irb_status (*fetch)(void *source, const irb_member *member, irb_array *array, irb_error *error);
} irb_container;

irb_container irb_container_new(irb_container_kind kind);
void irb_container_clear(irb_container *container);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(irb_container, irb_container_clear)

/* Adds an array, and takes over the reference to `items`. */
irb_member *irb_container_add(irb_container *container, const char *name, irb_npy_type type,
                              GBytes *items);
/* Adds one that cannot be read, and says why. */
void irb_container_add_fault(irb_container *container, const char *name, const char *fault);

/* NULL if there is none of that name. */
const irb_member *irb_container_find(const irb_container *container, const char *name);

/* Opens a member as a stream, to be closed before the container is cleared. */
irb_status irb_container_open(const irb_container *container, const irb_member *member,
                              irb_array *array, irb_error *error);

/* Opens bytes in memory as a stream, which keeps a reference to them. */
void irb_array_from_bytes(irb_array *array, irb_npy_type type, GBytes *items);

#endif
