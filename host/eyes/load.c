/* Loading galleries. It lives here because a source may be images, which must first be encoded. */
#include "base/error.h"
#include "import/import.h"

static irb_status read_source(irb_input *input, const irb_load_options *options, irb_error *error) {
    if (options->encoder || options->circles)
        return IRB_FAIL(error, IRB_ERROR_USAGE, "images must first be encoded; see 'encode'");
    return irb_import_read(input, options, error);
}

static irb_status read_and_join(irb_input *inputs, size_t count, const irb_load_options *options,
                                irb_error *error) {
    IRB_TRY(irb_import_check_options(options, error));
    for (size_t i = 0; i < count; i++) IRB_TRY(read_source(&inputs[i], options, error));
    return irb_import_join(inputs, count, options, error);
}

irb_status irb_gallery_load_all(const char *const *paths, size_t count,
                                const irb_load_options *options, irb_gallery **galleries,
                                irb_error *error) {
    static const irb_load_options defaults;
    if (count == 0) return IRB_FAIL(error, IRB_ERROR_USAGE, "there is nothing to load");
    g_autofree irb_input *inputs = g_new0(irb_input, count);
    for (size_t i = 0; i < count; i++) inputs[i].path = paths[i];
    irb_status status = read_and_join(inputs, count, options ? options : &defaults, error);
    for (size_t i = 0; i < count; i++) {
        galleries[i] = status == IRB_OK ? g_steal_pointer(&inputs[i].gallery) : NULL;
        irb_input_clear(&inputs[i]);
    }
    return status;
}

irb_status irb_gallery_load_both(const char *path, const char *probes_path,
                                 const irb_load_options *options, irb_gallery **gallery,
                                 irb_gallery **probes, irb_error *error) {
    irb_gallery *both[2] = {0};
    irb_status status = irb_gallery_load_all((const char *[]){path, probes_path},
                                             probes_path ? 2 : 1, options, both, error);
    *gallery = both[0];
    *probes = both[1];
    return status;
}

irb_status irb_gallery_load(const char *path, const irb_load_options *options,
                            irb_gallery **gallery, irb_error *error) {
    return irb_gallery_load_all(&path, 1, options, gallery, error);
}
