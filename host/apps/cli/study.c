/* irisbatch study: the experiments of the seeded Ising paper. */
#include <string.h>

#include "apps/cli/ising.h"
#include "apps/cli/report.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(irb_coupling_study, irb_coupling_study_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(irb_seeds_study, irb_seeds_study_free)

static cli_ising_given given;
static char *templates, *shifts, *threshold;
static gboolean no_search;

static const GOptionEntry entries[] = {
    {"templates", 0, 0, G_OPTION_ARG_FILENAME, &templates,
     "How many to use, evenly spaced (default: 1 for coupling, 100 for seeds)", "N"},
    {"repeats", 0, 0, G_OPTION_ARG_FILENAME, &given.repeats,
     "Reconstructions of each template (default: 100)", "N"},
    {"fraction", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.fraction,
     "Share of the positions to seed (default: 1/4 for coupling, 1/5,1/6,1/7 for seeds)", "LIST"},
    {"jv", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.jv,
     "Coupling between rings (default: 0.1:1:0.1 for coupling, 0.2 for seeds)", "LIST"},
    {"jh", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.jh,
     "Coupling between angles (default: 0.1:1:0.1 for coupling, 0.3 for seeds)", "LIST"},
    CLI_ISING_ENTRIES(given),
    {"threshold", 0, 0, G_OPTION_ARG_FILENAME, &threshold,
     "seeds: the distance at which match rates are compared (default: 0.4)", "T"},
    {"shifts", 0, 0, G_OPTION_ARG_FILENAME, &shifts,
     "seeds: the largest shift for genuine pairs (default: the gallery's)", "K"},
    {"no-search", 0, 0, G_OPTION_ARG_NONE, &no_search,
     "seeds: skip the search for the effective degrees of freedom", NULL},
    CLI_REPORT_ENTRIES,
    G_OPTION_ENTRY_NULL,
};

/* Takes a list out of the given options. If there was one, *values points into `kept`. */
static irb_status take_list(const char *option, char ***words, GArray *kept, const double **values,
                            size_t *count, irb_error *error) {
    g_auto(GStrv) taken = g_steal_pointer(words);
    if (!taken) return IRB_OK;
    IRB_TRY(cli_ising_list(option, taken, kept, error));
    *values = &g_array_index(kept, double, 0);
    *count = kept->len;
    return IRB_OK;
}

static irb_status read_shared(irb_ising_options *ising, size_t *count, irb_error *error) {
    int value = (int)*count;
    IRB_TRY(cli_count("--templates", templates, &value, error));
    *count = value;
    return cli_ising_options(&given, ising, error);
}

static irb_status check_outputs(const cli *invocation, irb_error *error) {
    const char *inputs[] = {invocation->arguments[1], given.seed_mask};
    return cli_report_check(invocation, NULL, 0, inputs, G_N_ELEMENTS(inputs), error);
}

static irb_status study_coupling(cli *invocation, irb_error *error) {
    if (threshold || shifts || no_search)
        return IRB_FAIL(error, IRB_ERROR_USAGE,
                        "--threshold, --shifts and --no-search belong to 'study seeds'");
    irb_coupling_options options = irb_coupling_defaults();
    g_autoptr(GArray) jv = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GArray) jh = g_array_new(FALSE, FALSE, sizeof(double));
    IRB_TRY(take_list("--jv", &given.jv, jv, &options.jv, &options.jv_count, error));
    IRB_TRY(take_list("--jh", &given.jh, jh, &options.jh, &options.jh_count, error));
    IRB_TRY(read_shared(&options.ising, &options.templates, error));

    IRB_TRY(check_outputs(invocation, error));
    g_autoptr(irb_gallery) gallery = NULL;
    g_autofree uint8_t *seed_mask = NULL;
    IRB_TRY(cli_ising_load(invocation, invocation->arguments[1], given.seed_mask, &gallery,
                           &seed_mask, error));
    options.ising.seed_mask = seed_mask;

    g_autoptr(irb_coupling_study) study = NULL;
    invocation->work_unit = "reconstructions";
    IRB_TRY(irb_study_coupling(gallery, &options, &invocation->run, &study, error));
    IRB_TRY(cli_report_coupling(invocation, study, error));
    return cli_print((invocation->json ? irb_coupling_study_json : irb_coupling_study_text)(study),
                     error);
}

static irb_status study_seeds(cli *invocation, irb_error *error) {
    if (given.seed_mask)
        return IRB_FAIL(error, IRB_ERROR_USAGE,
                        "'study seeds' draws its own seeds, so it cannot take --seed-mask");
    irb_seeds_options options = irb_seeds_defaults();
    g_autoptr(GArray) fractions = g_array_new(FALSE, FALSE, sizeof(double));
    IRB_TRY(take_list("--fraction", &given.fraction, fractions, &options.fractions,
                      &options.fraction_count, error));
    IRB_TRY(read_shared(&options.ising, &options.templates, error));
    IRB_TRY(cli_number("--threshold", threshold, &options.threshold, error));
    IRB_TRY(cli_count("--shifts", shifts, &options.shifts, error));
    options.search = !no_search;

    IRB_TRY(check_outputs(invocation, error));
    g_autoptr(irb_gallery) gallery = NULL;
    IRB_TRY(irb_gallery_load(invocation->arguments[1], &invocation->load, &gallery, error));

    g_autoptr(irb_seeds_study) study = NULL;
    invocation->work_unit = "distances"; /* the gallery's pairs, then the reconstructions' */
    IRB_TRY(irb_study_seeds(gallery, &options, &invocation->run, &study, error));
    IRB_TRY(cli_report_seeds(invocation, study, error));
    return cli_print((invocation->json ? irb_seeds_study_json : irb_seeds_study_text)(study),
                     error);
}

static irb_status run(cli *invocation, irb_error *error) {
    const char *name = invocation->arguments[0];
    if (strcmp(name, "coupling") == 0) return study_coupling(invocation, error);
    if (strcmp(name, "seeds") == 0) return study_seeds(invocation, error);
    return IRB_FAIL(error, IRB_ERROR_USAGE, "unknown study '%s'; use coupling or seeds", name);
}

const cli_command cli_study = {
    .name = "study",
    .usage = "coupling|seeds GALLERY",
    .summary = "Find the best Ising couplings, or how many seed bits identify an eye",
    .examples = "A LIST is numbers and ranges between commas, as in 1/5,0.25 or 0.1:1:0.1.\n\n"
                "Examples:\n"
                "  irisbatch study coupling gallery.npz --templates 10\n"
                "  irisbatch study seeds gallery.npz --fraction 1/4,1/6,1/8 --threshold 0.35\n",
    .least_arguments = 2,
    .most_arguments = 2,
    .groups = CLI_INPUT | CLI_DEVICE | CLI_JSON,
    .options = entries,
    .run = run,
};
