/* irisbatch encode: makes a gallery from a folder of normalised textures. */
#include "apps/cli/cli.h"

static const char *encoder, *out;

static const cli_option own[] = {
    {"encoder", "NAME", "masek or ma (2x10x512), or ising (2x8x128)", .text = &encoder,
     .required = true},
    {"out", "FILE.npz", "The gallery to write", .text = &out, .letter = 'o', .required = true},
    {0},
};

static irb_status run(cli *invocation, irb_error *error) {
    const char *folder = invocation->arguments[0];
    CLI_TRY(irb_outputs_check(&out, 1, &folder, 1, &invocation->load, error));

    invocation->work_unit = "textures";
    g_autoptr(irb_gallery) gallery = NULL;
    CLI_TRY(
        irb_encode_folder(folder, encoder, &invocation->load, &invocation->run, &gallery, error));
    CLI_TRY(irb_gallery_save(gallery, out, error));
    cli_note("wrote %zu templates to %s", irb_gallery_count(gallery), out);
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
    .sections =
        (const cli_section[]){
            {"Options", own}, CLI_INPUT_SECTION, CLI_THREAD_SECTION, CLI_LAST_SECTION},
    .run = run,
};
