/* irisbatch encode: makes a gallery from a folder of normalised textures. */
#include "apps/cli/cli.h"

static const char *encoder, *out;

static const GOptionEntry entries[] = {
    {"encoder", 0, 0, G_OPTION_ARG_FILENAME, &encoder, "masek or ma (2x10x512), or ising (2x8x128)",
     "NAME"},
    {"out", 'o', 0, G_OPTION_ARG_FILENAME, &out, "The gallery to write", "FILE.npz"},
    G_OPTION_ENTRY_NULL,
};

static irb_status run(cli *invocation, irb_error *error) {
    if (!encoder)
        return IRB_FAIL(error, IRB_ERROR_USAGE, "encode needs --encoder masek, ma or ising");
    if (!out) return IRB_FAIL(error, IRB_ERROR_USAGE, "encode needs --out FILE.npz");
    const char *folder = invocation->arguments[0];
    IRB_TRY(irb_outputs_check(&out, 1, &folder, 1, &invocation->load, error));

    invocation->work_unit = "textures";
    g_autoptr(irb_gallery) gallery = NULL;
    IRB_TRY(
        irb_encode_folder(folder, encoder, &invocation->load, &invocation->run, &gallery, error));
    IRB_TRY(irb_gallery_save(gallery, out, error));
    irb_note(&invocation->run.observer, "wrote %zu templates to %s", irb_gallery_count(gallery),
             out);
    return IRB_OK;
}

const cli_command cli_encode = {
    .name = "encode",
    .usage = "TEXTURES --encoder NAME --out FILE.npz",
    .summary = "Encode a folder of normalised iris textures as a gallery",
    .examples =
        "Textures are images named NAME, NAME_texture (USIT) or NAME_imno (OSIRIS), with the "
        "pupil\n"
        "at the top. Their optional masks, NAME_mask or NAME_mano, are white on the iris.\n\n"
        "Example:\n"
        "  irisbatch encode textures --encoder masek --naming casia-interval --out masek.npz\n",
    .least_arguments = 1,
    .most_arguments = 1,
    .groups = CLI_INPUT | CLI_THREADS,
    .options = entries,
    .run = run,
};
