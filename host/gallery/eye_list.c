#include "gallery/eye_list.h"

#include "base/error.h"
#include "base/util.h"

irb_status irb_eye_list_make(const irb_gallery *gallery, int column, irb_eye_list *eyes,
                             irb_error *error) {
    size_t templates = irb_gallery_count(gallery), count = 0;
    const char **labels = malloc(templates * sizeof *labels);
    if (!labels) return IRB_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < templates; i++) labels[i] = irb_gallery_text(gallery, column, i);
    qsort(labels, templates, sizeof *labels, irb_compare_texts);
    for (size_t i = 0; i < templates; i++)
        if (count == 0 || strcmp(labels[i], labels[count - 1]) != 0) labels[count++] = labels[i];
    *eyes = (irb_eye_list){labels, count};
    return IRB_OK;
}

int irb_eye_number(const irb_eye_list *eyes, const char *label) {
    const char **found =
        bsearch(&label, eyes->labels, eyes->count, sizeof label, irb_compare_texts);
    return found ? (int)(found - eyes->labels) : -1;
}
