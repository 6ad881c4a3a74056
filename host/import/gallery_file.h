/* irisbatch's own gallery files, and the arrays that may stand beside any stack of codes. Messages
 * do not name the file. */
#ifndef IRB_IMPORT_GALLERY_FILE_H
#define IRB_IMPORT_GALLERY_FILE_H

#include "files/container.h"
#include "files/npz.h"
#include "gallery/gallery.h"
#include "irisbatch/files.h"

/* Whether it is an .npz of the packed form. */
bool irb_is_gallery_file(const irb_container *file);

/* The caller frees *gallery, even after a failure. */
irb_status irb_gallery_file_read(const irb_container *file, const irb_load_options *options,
                                 irb_gallery **gallery, irb_error *error);

/* Reads what stands beside the codes: names, labels, other columns, shifts, origin and failures. */
irb_status irb_gallery_read_details(irb_gallery *gallery, const irb_container *file,
                                    const irb_member *codes, const irb_load_options *options,
                                    irb_error *error);

/* Fills a column from text or whole numbers or, if it is the user's own, from any numbers. */
irb_status irb_gallery_read_column(irb_gallery *gallery, int column, irb_array *array,
                                   irb_error *error);

/* A field's array has one of these keys. Any other column's key is the prefix and its name. */
extern const char *const irb_field_keys[IRB_FIELDS];
#define IRB_COLUMN_PREFIX "column_"

/* A gallery to be written, whose bits need not be in memory. It has `repeats` templates in a row
 * for each of `originals`, and takes its shape, columns and origin from them. */
typedef struct irb_packed_gallery {
    const irb_gallery *originals;
    size_t repeats;
    irb_npz_source codes, masks; /* laid out as in struct irb_gallery */
    irb_npz_entry extras[2];     /* further arrays, where they have a name */
} irb_packed_gallery;

/* The name of such a gallery's item-th template, which is made in `name`. With repeats, names end
 * in "#0", "#1"... to stay apart. */
const char *irb_repeat_name(const irb_gallery *originals, size_t repeats, size_t item,
                            GString *name);

/* The type of `codes`, and of any other array packed like them. */
irb_npy_type irb_packed_type(irb_shape shape, size_t count);

irb_status irb_packed_gallery_save(const irb_packed_gallery *gallery, const char *path,
                                   irb_error *error);

#endif
