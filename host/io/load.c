#include "io/folder.h"
#include "io/gallery_file.h"
#include "io/labels.h"

irb_status irb_gallery_load(const char *path, const irb_load_options *options,
                            irb_gallery **gallery, irb_error *error) {
    static const irb_load_options defaults;
    if (!options) options = &defaults;
    *gallery = NULL;
    IRB_TRY(irb_labels_check_options(options, error));
    IRB_TRY(
        irb_blame(path, irb_gallery_file_read(path, &options->observer, gallery, error), error));
    irb_status status = irb_labels_apply(*gallery, path, options, error);
    if (status != IRB_OK) g_clear_pointer(gallery, irb_gallery_free);
    return status;
}
