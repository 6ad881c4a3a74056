/* Loads a gallery of any kind, labels it, and refuses one that was plainly misread. */
#include "io/folder.h"
#include "io/foreign.h"
#include "io/gallery_file.h"
#include "io/label_table.h"
#include "io/labels.h"
#include "io/plausible.h"

/* Missing labels would all be equal, and pair up as one eye. */
static irb_status check_labelled(const irb_gallery *gallery, bool trusted, irb_error *error) {
    for (size_t i = 0; gallery->text[IRB_LABEL] && i < gallery->count; i++) {
        irb_name_buffer buffer;
        const char *label = gallery->text[IRB_LABEL][i];
        if (!*label)
            return IRB_FAIL(error, IRB_ERROR_INPUT, "the template '%s' has an empty label",
                            irb_gallery_name(gallery, i, &buffer));
        if (!trusted && irb_text_is_missing(label))
            return IRB_FAIL(error, IRB_ERROR_INPUT,
                            "the template '%s' has no label, only '%s'; leave it out or, if that "
                            "is an eye's name, add --trust-input",
                            irb_gallery_name(gallery, i, &buffer), label);
    }
    return IRB_OK;
}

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
    return irb_blame(path, check_labelled(*gallery, options->trust_input, error), error);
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
