#include "apps/cli/cli.h"

static const char *out, *const *conditions;
static size_t condition_count;

static int rotation = IRB_DEFAULT;

static const cli_option own[] = {
    {"out", "FILE.npz", "The gallery to write", .text = &out, .letter = 'o', .required = true},
    {"where", "CONDITION", "Keep the templates that meet it, as sensor=A or usable>0.7; repeatable",
     .texts = &conditions, .length = &condition_count},
    {"rotate", "HOW", "Record how matching is to turn the templates by default",
     .choice = &rotation, .names = irb_rotation_name},
    {0},
};

static irb_status load_joined(const char *const *sources, size_t count,
                              const irb_load_options *load, irb_gallery **gallery,
                              irb_error *error) {
    if (count == 1) return irb_gallery_load(*sources, load, gallery, error);
    g_autofree irb_gallery **parts = g_new(irb_gallery *, count);
    CLI_TRY(irb_gallery_load_all(sources, count, load, parts, error));
    irb_status status =
        irb_gallery_concatenate((const irb_gallery *const *)parts, count, gallery, error);
    for (size_t i = 0; i < count; i++) irb_gallery_free(parts[i]);
    return status;
}

static irb_status run(cli *invocation, irb_error *error) {
    const char *const *sources = (const char *const *)invocation->arguments;
    size_t count = g_strv_length((char **)sources);
    const irb_output_path output = {out, IRB_OUTPUT_GALLERY};
    CLI_TRY(irb_outputs_prepare(&output, 1, sources, count, &invocation->load, NULL, error));
    g_autoptr(irb_gallery) gallery = NULL;
    CLI_TRY(load_joined(sources, count, &invocation->load, &gallery, error));
    if (condition_count) {
        g_autoptr(irb_gallery) all = g_steal_pointer(&gallery);
        CLI_TRY(irb_gallery_where(all, conditions, condition_count, &gallery, error));
    }
    if (rotation != IRB_DEFAULT) irb_gallery_set_rotation(gallery, rotation);
    CLI_TRY(irb_gallery_save(gallery, out, error));
    cli_note("wrote %zu templates to %s", irb_gallery_count(gallery), out);
    return IRB_OK;
}

const cli_command cli_import = {
    .name = "import",
    .usage = "SOURCE... --out FILE.npz",
    .summary = "Pack, join, label or filter templates into one gallery file",
    .examples = "Examples:\n"
                "  irisbatch import templates --naming casia-interval --out casia.npz\n"
                "  irisbatch import codes --masks masks --labels eyes.csv --out gallery.npz\n"
                "  irisbatch import spring.npz autumn.npz --where sensor=A --out a.npz\n",
    .least_arguments = 1,
    .most_arguments = INT_MAX,
    .sections = (const cli_section[]){{"Options", own}, CLI_INPUT_SECTION, CLI_LAST_SECTION},
    .run = run,
};
