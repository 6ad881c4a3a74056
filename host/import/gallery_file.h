/* Galleries as .npz files. */
#ifndef IRB_IO_GALLERY_FILE_H
#define IRB_IO_GALLERY_FILE_H

#include "files/npz.h"
#include "gallery/gallery.h"
#include "irisbatch/files.h"

/* Reads the plain or the packed form. Messages do not name the file. */
irb_status irb_gallery_file_read(const char *path, const irb_load_options *options,
                                 irb_gallery **gallery, irb_error *error);

/* Sets a field for every template. */
irb_status irb_gallery_read_texts(irb_gallery *gallery, irb_field field, irb_array *texts,
                                  irb_error *error);

/* A gallery to be written, which need not be in memory. */
typedef struct irb_packed_gallery {
    irb_shape shape;
    size_t count;
    int shifts;
    irb_npz_source codes, masks;     /* laid out as in struct irb_gallery */
    irb_npz_source text[IRB_FIELDS]; /* all zero for a field that it lacks */
    const irb_npz_entry *extras;     /* further arrays, which loading ignores */
    size_t extra_count;
} irb_packed_gallery;

/* The type of `codes`, and of any other array packed like them. */
irb_npy_type irb_packed_type(irb_shape shape, size_t count);

irb_status irb_packed_gallery_save(const irb_packed_gallery *gallery, const char *path,
                                   irb_error *error);

#endif
