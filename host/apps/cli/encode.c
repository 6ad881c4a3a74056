/* irisbatch encode: makes a gallery from eye images or normalised textures. */
#include "apps/cli/cli.h"

static const char *out;

static const cli_option own[] = {
    {"out", "FILE.npz", "The gallery to write", .text = &out, .letter = 'o', .required = true},
    {0},
};

static irb_status run(cli *invocation, irb_error *error) {
    const char *inputs[] = {invocation->arguments[0], invocation->load.circles};
    CLI_TRY(irb_outputs_prepare(&(irb_output_path){out, IRB_OUTPUT_GALLERY}, 1, inputs,
                                G_N_ELEMENTS(inputs), &invocation->load, NULL, error));

    invocation->work_unit = "images";
    g_autoptr(irb_gallery) gallery = NULL;
    CLI_TRY(irb_encode_folder(inputs[0], invocation->load.encoder, &invocation->load,
                              &invocation->run, &gallery, error));
    CLI_TRY(irb_gallery_save(gallery, out, error));
    cli_note("wrote %zu templates to %s", irb_gallery_count(gallery), out);
    return IRB_OK;
}

const cli_command cli_encode = {
    .name = "encode",
    .usage = "IMAGES --out FILE.npz",
    .summary = "Encode eye images or normalised iris textures as a gallery",
    .examples = "Eye images are segmented first, unless --circles and --masks give another "
                "segmenter's work.\n"
                "Textures are named NAME, NAME_texture (USIT) or NAME_imno (OSIRIS), with the "
                "pupil at the\n"
                "top. Their optional masks, NAME_mask or NAME_mano, are white on the iris.\n\n"
                "Examples:\n"
                "  irisbatch encode CASIA-Iris-Interval --naming casia-interval --out masek.npz\n"
                "  irisbatch encode textures --encoder ma --labels labels.csv --out ma.npz\n",
    .least_arguments = 1,
    .most_arguments = 1,
    .sections =
        (const cli_section[]){
            {"Options", own}, CLI_INPUT_SECTION, CLI_THREAD_SECTION, CLI_LAST_SECTION},
    .run = run,
};
