/* A gallery's distinct labels, in order, so that each eye has a number. */
#ifndef IRB_GALLERY_EYE_LIST_H
#define IRB_GALLERY_EYE_LIST_H

#include "irisbatch/gallery.h"

typedef struct irb_eye_list {
    const char **labels; /* for the caller to free(); the gallery owns the texts */
    size_t count;
} irb_eye_list;

/* `column` must have been filled. */
irb_status irb_eye_list_make(const irb_gallery *gallery, int column, irb_eye_list *eyes,
                             irb_error *error);

/* The eye's number, or -1 if it is not listed. */
int irb_eye_number(const irb_eye_list *eyes, const char *label);

#endif
