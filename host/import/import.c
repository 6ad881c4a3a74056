#include "import/import.h"

#include "files/folder.h"
#include "import/foreign.h"
#include "import/gallery_file.h"
#include "import/label_checks.h"
#include "import/labels.h"
#include "import/plausible.h"

/* HDBIF's templates are .npz files too, so there the contents decide. */
static bool is_foreign(const char *path, const irb_load_options *options) {
    if (g_file_test(path, G_FILE_TEST_IS_DIR)) return true;
    if (!irb_foreign_claims(path, options)) return false;
    g_autoptr(irb_npz) npz = NULL;
    return irb_npz_open(path, &npz, NULL) != IRB_OK || !irb_npz_has(npz, "codes");
}

irb_status irb_import_check_options(const irb_load_options *options, irb_error *error) {
    IRB_TRY(irb_foreign_check_options(options, error));
    return irb_labels_check_options(options, error);
}

irb_status irb_import_read(irb_input *input, const irb_load_options *options, irb_error *error) {
    const char *path = input->path;
    irb_gallery **gallery = &input->gallery;
    bool foreign = is_foreign(path, options);
    if (foreign)
        IRB_TRY(irb_foreign_read(path, options, gallery, error));
    else
        IRB_TRY(irb_blame(path, irb_gallery_file_read(path, options, gallery, error), error));
    bool from_tool = foreign && !irb_path_has_extension(path, ".npy");
    if (options->trust_input) return IRB_OK;
    return irb_blame(path, irb_gallery_check_plausible(*gallery, from_tool, error), error);
}

irb_status irb_import_join(irb_input *inputs, size_t count, const irb_load_options *options,
                           irb_error *error) {
    g_autofree irb_gallery **galleries = g_new(irb_gallery *, count);
    for (size_t i = 0; i < count; i++) {
        galleries[i] = inputs[i].gallery;
        galleries[i]->trusted |= options->trust_input != 0;
        IRB_TRY(irb_gallery_set_path(galleries[i], inputs[i].path, error));
    }
    IRB_TRY(irb_labels_apply_all(galleries, count, options, error));
    for (size_t i = 0; i < count; i++)
        IRB_TRY(irb_blame(options->labels ? options->labels : inputs[i].path,
                          irb_gallery_check_labels(galleries[i], error), error));
    return IRB_OK;
}

void irb_input_clear(irb_input *input) {
    g_clear_pointer(&input->gallery, irb_gallery_free);
}
