/* irisbatch study: the experiments of the seeded Ising paper. */
#include <string.h>

#include "apps/cli/ising.h"
#include "apps/cli/report.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(irb_coupling_study, irb_coupling_study_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(irb_seeds_study, irb_seeds_study_free)

/* The lists are empty unless given. Each study takes some whole, and one value of the others. */
static struct {
    const double *values;
    size_t count;
} fractions, jv, jh;
static irb_seeds_options seeds;
static size_t templates;
static bool no_search;

static const cli_option own[] = {
    {"templates", "N", "How many to use, evenly spaced (default: 1 for coupling, 100 for seeds)",
     .size = &templates},
    {"repeats", "N", "Reconstructions of each template (default: 100)",
     .count = &cli_ising.repeats},
    {"fraction", "LIST",
     "Share of the positions to seed (default: 1/4 for coupling, 1/5,1/6,1/7 for seeds)",
     .numbers = &fractions.values, .length = &fractions.count, .list = true},
    {"jv", "LIST", "Coupling between rings (default: 0.1:1:0.1 for coupling, 0.2 for seeds)",
     .numbers = &jv.values, .length = &jv.count, .list = true, .negative = true},
    {"jh", "LIST", "Coupling between angles (default: 0.1:1:0.1 for coupling, 0.3 for seeds)",
     .numbers = &jh.values, .length = &jh.count, .list = true, .negative = true},
    {0},
};

static const cli_option of_seeds[] = {
    {"threshold", "T", "The distance at which match rates are compared (default: 0.4)",
     .number = &seeds.threshold},
    {"shifts", "K", "The largest shift for genuine pairs (default: the gallery's)",
     .count = &seeds.shifts},
    {"no-search", NULL, "Skip the search for the effective degrees of freedom", .flag = &no_search},
    {0},
};

static void set_defaults(void) {
    seeds = irb_seeds_defaults();
    cli_ising = seeds.ising;
}

static irb_status take_one(const char *name, const double *values, size_t count, double *value,
                           irb_error *error) {
    if (count > 1) return CLI_MISUSE(error, "--%s takes one number in this study", name);
    if (count) *value = values[0];
    return IRB_OK;
}

static irb_status check_outputs(const cli *invocation, irb_error *error) {
    const char *inputs[] = {invocation->arguments[1], cli_seed_mask};
    return cli_report_check(invocation, NULL, 0, inputs, G_N_ELEMENTS(inputs), error);
}

static irb_status study_coupling(cli *invocation, irb_error *error) {
    if (cli_given("threshold") || cli_given("shifts") || no_search)
        return CLI_MISUSE(error, "--threshold, --shifts and --no-search belong to 'study seeds'");
    irb_coupling_options options = irb_coupling_defaults();
    if (cli_given("templates")) options.templates = templates;
    if (jv.count) options.jv = jv.values, options.jv_count = jv.count;
    if (jh.count) options.jh = jh.values, options.jh_count = jh.count;
    cli_ising.fraction = options.ising.fraction;
    CLI_TRY(take_one("fraction", fractions.values, fractions.count, &cli_ising.fraction, error));

    CLI_TRY(check_outputs(invocation, error));
    g_autoptr(irb_gallery) gallery = NULL;
    g_autofree uint8_t *seed_mask = NULL;
    CLI_TRY(cli_ising_load(invocation, invocation->arguments[1], &gallery, &seed_mask, error));
    options.ising = cli_ising;

    g_autoptr(irb_coupling_study) study = NULL;
    invocation->work_unit = "reconstructions";
    CLI_TRY(irb_study_coupling(gallery, &options, &invocation->run, &study, error));
    CLI_TRY(cli_report_coupling(invocation, study, error));
    return cli_print((invocation->json ? irb_coupling_study_json : irb_coupling_study_text)(study),
                     error);
}

static irb_status study_seeds(cli *invocation, irb_error *error) {
    if (cli_seed_mask)
        return CLI_MISUSE(error,
                          "'study seeds' draws its own seeds, so it cannot take --seed-mask");
    if (cli_given("templates")) seeds.templates = templates;
    if (fractions.count) seeds.fractions = fractions.values, seeds.fraction_count = fractions.count;
    seeds.ising = cli_ising;
    CLI_TRY(take_one("jv", jv.values, jv.count, &seeds.ising.jv, error));
    CLI_TRY(take_one("jh", jh.values, jh.count, &seeds.ising.jh, error));
    seeds.search = !no_search;

    CLI_TRY(check_outputs(invocation, error));
    g_autoptr(irb_gallery) gallery = NULL;
    CLI_TRY(irb_gallery_load(invocation->arguments[1], &invocation->load, &gallery, error));

    g_autoptr(irb_seeds_study) study = NULL;
    invocation->work_unit = "distances"; /* the gallery's pairs, then the reconstructions' */
    CLI_TRY(irb_study_seeds(gallery, &seeds, &invocation->run, &study, error));
    CLI_TRY(cli_report_seeds(invocation, study, error));
    return cli_print((invocation->json ? irb_seeds_study_json : irb_seeds_study_text)(study),
                     error);
}

static irb_status run(cli *invocation, irb_error *error) {
    const char *name = invocation->arguments[0];
    if (strcmp(name, "coupling") == 0) return study_coupling(invocation, error);
    if (strcmp(name, "seeds") == 0) return study_seeds(invocation, error);
    return CLI_MISUSE(error, "unknown study '%s'; use coupling or seeds", name);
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
    .sections = (const cli_section[]){{"Every study", own},
                                      {"Every study", cli_ising_options},
                                      {"Only the seeds study", of_seeds},
                                      {"Output", cli_report_options},
                                      CLI_INPUT_SECTION,
                                      CLI_DEVICE_SECTION,
                                      CLI_JSON_SECTION,
                                      CLI_LAST_SECTION},
    .set_defaults = set_defaults,
    .run = run,
};
