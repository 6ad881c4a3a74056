/* Loads a gallery of any kind, labels it, and refuses one that was plainly misread. */
#include "files/folder.h"
#include "import/foreign.h"
#include "import/gallery_file.h"
#include "import/labels.h"
#include "import/plausible.h"

/* HDBIF's templates are .npz files too, so there the contents decide. */
static bool is_foreign(const char *path, const irb_load_options *options) {
    if (g_file_test(path, G_FILE_TEST_IS_DIR)) return true;
    if (!irb_foreign_claims(path, options)) return false;
    g_autoptr(irb_npz) npz = NULL;
    return irb_npz_open(path, &npz, NULL) != IRB_OK || !irb_npz_has(npz, "codes");
}

static irb_status load(const char *path, const irb_load_options *options, irb_gallery **gallery,
                       irb_error *error) {
    bool foreign = is_foreign(path, options);
    if (foreign)
        IRB_TRY(irb_foreign_read(path, options, gallery, error));
    else
        IRB_TRY(irb_blame(path, irb_gallery_file_read(path, options, gallery, error), error));
    bool from_tool = foreign && !irb_path_has_extension(path, ".npy");
    if (!options->trust_input)
        IRB_TRY(irb_blame(path, irb_gallery_check_plausible(*gallery, from_tool, error), error));
    IRB_TRY(irb_labels_apply(*gallery, path, options, error));
    return irb_blame(path, irb_gallery_check_labels(*gallery, options->trust_input, error), error);
}

irb_status irb_gallery_load(const char *path, const irb_load_options *options,
                            irb_gallery **gallery, irb_error *error) {
    static const irb_load_options defaults;
    if (!options) options = &defaults;
    *gallery = NULL;
    IRB_TRY(irb_foreign_check_options(options, error));
    IRB_TRY(irb_labels_check_options(options, error));
    irb_status status = load(path, options, gallery, error);
    if (status != IRB_OK) g_clear_pointer(gallery, irb_gallery_free);
    return status;
}
