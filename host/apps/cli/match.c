/* irisbatch match: all pairs, or a shard of them. */
#include "apps/cli/report.h"
#include "apps/cli/train.h"
#include "report/scores.h"

static struct {
    char *shifts, *min_bits, *rotate, *typical_bits, *model, *scores, *matrix;
    char *pairs, *top, *candidates, *audit, *resamples, *seed, *pyeer, *bob;
    char *shard, *out, *checkpoint, *checkpoint_every;
    char **thresholds, **comparators, **fpirs;
    gboolean same_side, cross_session, skip_unknown;
} given;

static const GOptionEntry entries[] = {
    {"shifts", 0, 0, G_OPTION_ARG_FILENAME, &given.shifts,
     "Largest shift each way (default: the gallery's, usually 8)", "K"},
    {"min-bits", 0, 0, G_OPTION_ARG_FILENAME, &given.min_bits,
     "Shared valid bits that a shift needs (default: a tenth of all)", "N"},
    {"rotate", 0, 0, G_OPTION_ARG_FILENAME, &given.rotate,
     "Turn each ring (the default), or all bits as one ring like USIT", "rings|whole"},
    {"threshold", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.thresholds,
     "Count the errors at this distance (repeatable)", "T"},
    {"comparator", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.comparators,
     "minhd (the default), gaussfit, minhd+gaussfit, learned, ssf, daugman or open-iris-linear "
     "(repeatable)",
     "NAME"},
    {"typical-bits", 0, 0, G_OPTION_ARG_FILENAME, &given.typical_bits,
     "The overlap that daugman normalises to (default: the gallery's mean)", "N"},
    {"model", 0, 0, G_OPTION_ARG_FILENAME, &given.model,
     "From 'irisbatch train' (default: trained on the spot if needed)", "FILE.json"},
    CLI_TRAINING_ENTRIES,
    {"same-side", 0, 0, G_OPTION_ARG_NONE, &given.same_side,
     "Compare left eyes only with left, and right with right", NULL},
    {"cross-session", 0, 0, G_OPTION_ARG_NONE, &given.cross_session,
     "Compare only templates of different sessions", NULL},
    {"pairs", 0, 0, G_OPTION_ARG_FILENAME, &given.pairs,
     "Compare only the pairs named in this table's columns a and b", "FILE.csv"},
    {"skip-unknown", 0, 0, G_OPTION_ARG_NONE, &given.skip_unknown,
     "Leave out listed pairs whose templates are missing", NULL},
    {"top", 0, 0, G_OPTION_ARG_FILENAME, &given.top,
     "Identify: each probe's K best candidates, the CMC curve and FNIR", "K"},
    {"fpir", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.fpirs,
     "Give the FNIR at this FPIR (repeatable; default: 0.1, 0.01 and 0.001)", "F"},
    {"audit", 0, 0, G_OPTION_ARG_FILENAME, &given.audit,
     "Closest impostors and worst genuine pairs to list (default: 10)", "N"},
    {"resamples", 0, 0, G_OPTION_ARG_FILENAME, &given.resamples,
     "Resamples of the eyes behind the intervals (default: 400; 0 for none)", "N"},
    {"seed", 0, 0, G_OPTION_ARG_FILENAME, &given.seed, "Of the resampling (default: 0)", "N"},
    {"scores", 0, 0, G_OPTION_ARG_FILENAME, &given.scores, "Write every pair's score", "FILE.csv"},
    {"matrix", 0, 0, G_OPTION_ARG_FILENAME, &given.matrix, "Write the scores as a matrix",
     "FILE.npy"},
    {"candidates", 0, 0, G_OPTION_ARG_FILENAME, &given.candidates, "Write the candidates of --top",
     "FILE.csv"},
    {"pyeer", 0, 0, G_OPTION_ARG_FILENAME, &given.pyeer,
     "Write the scores for PyEER, to NAME_genuine.txt and NAME_impostor.txt", "NAME"},
    {"bob", 0, 0, G_OPTION_ARG_FILENAME, &given.bob, "Write the scores for bob.measure",
     "FILE.txt"},
    CLI_REPORT_ENTRIES,
    {"shard", 0, 0, G_OPTION_ARG_FILENAME, &given.shard,
     "Score only share I of N, counting from 1, and write it to --out", "I/N"},
    {"out", 'o', 0, G_OPTION_ARG_FILENAME, &given.out, "Write the tally, for 'irisbatch merge'",
     "FILE.npz"},
    {"checkpoint", 0, 0, G_OPTION_ARG_FILENAME, &given.checkpoint,
     "Save progress here, and resume from it", "FILE.npz"},
    {"checkpoint-every", 0, 0, G_OPTION_ARG_FILENAME, &given.checkpoint_every,
     "Time between checkpoints (default: 60)", "SECONDS"},
    G_OPTION_ENTRY_NULL,
};

/* Everything that one invocation owns. */
typedef struct {
    irb_match_options options;
    irb_part_options part;
    double *thresholds, *fpirs;
    uint32_t *pairs;
    char *pyeer_genuine, *pyeer_impostor;
    irb_gallery *gallery, *probes;
    irb_model *model;
} request;

static void request_clear(request *r) {
    g_free(r->thresholds);
    g_free(r->fpirs);
    g_free(r->pairs);
    g_free(r->pyeer_genuine);
    g_free(r->pyeer_impostor);
    irb_gallery_free(r->gallery);
    irb_gallery_free(r->probes);
    irb_model_free(r->model);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(request, request_clear)

static irb_status read_numbers(const char *option, char **texts, double **values, size_t *count,
                               irb_error *error) {
    *count = texts ? g_strv_length(texts) : 0;
    *values = g_new0(double, *count);
    for (size_t i = 0; i < *count; i++) IRB_TRY(cli_number(option, texts[i], *values + i, error));
    return IRB_OK;
}

static irb_status read_protocol(request *r, irb_error *error) {
    irb_match_options *options = &r->options;
    IRB_TRY(cli_count("--top", given.top, &options->top, error));
    IRB_TRY(cli_count("--audit", given.audit, &options->audit_length, error));
    IRB_TRY(cli_count("--resamples", given.resamples, &options->resamples, error));
    IRB_TRY(cli_seed(given.seed, &options->seed, error));
    IRB_TRY(read_numbers("--fpir", given.fpirs, &r->fpirs, &options->fpir_count, error));
    options->fpirs = r->fpirs;
    if (given.pyeer) {
        r->pyeer_genuine = g_strconcat(given.pyeer, "_genuine.txt", NULL);
        r->pyeer_impostor = g_strconcat(given.pyeer, "_impostor.txt", NULL);
    }
    if (given.top && !options->top)
        return IRB_FAIL(error, IRB_ERROR_USAGE, "--top is 0; it must be 1 or more");
    if (given.candidates && !given.top)
        return IRB_FAIL(error, IRB_ERROR_USAGE, "--candidates is for identification; add --top K");
    if (given.skip_unknown && !given.pairs)
        return IRB_FAIL(error, IRB_ERROR_USAGE, "--skip-unknown is for a list given with --pairs");
    return IRB_OK;
}

static irb_status check_fits_a_shard(irb_error *error) {
    static const char run_whole[] = "run the command without --shard";
    static const char merge[] = "give it to 'irisbatch merge'";
    const struct {
        const char *option, *value, *remedy;
    } outputs[] = {
        {"--scores", given.scores, run_whole},     {"--matrix", given.matrix, run_whole},
        {"--pyeer", given.pyeer, run_whole},       {"--bob", given.bob, run_whole},
        {"--candidates", given.candidates, merge}, {"--report", cli_report.page, merge},
        {"--plots", cli_report.plots, merge},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(outputs); i++)
        if (outputs[i].value)
            return IRB_FAIL(error, IRB_ERROR_USAGE, "%s needs all pairs, and a shard has some; %s",
                            outputs[i].option, outputs[i].remedy);
    return IRB_OK;
}

static irb_status read_part(irb_part_options *part, irb_error *error) {
    *part = (irb_part_options){.out = given.out, .checkpoint = given.checkpoint};
    IRB_TRY(cli_shard(given.shard, part, error));
    IRB_TRY(
        cli_number("--checkpoint-every", given.checkpoint_every, &part->checkpoint_seconds, error));
    if (given.checkpoint_every && !part->checkpoint_seconds)
        return IRB_FAIL(error, IRB_ERROR_USAGE, "--checkpoint-every is 0; it must be above 0");
    IRB_TRY(irb_part_check(part, error));
    return part->shards > 1 ? check_fits_a_shard(error) : IRB_OK;
}

static irb_status read_options(request *r, irb_error *error) {
    irb_match_options *options = &r->options;
    *options = irb_match_defaults();
    IRB_TRY(cli_count("--shifts", given.shifts, &options->shifts, error));
    IRB_TRY(cli_count("--min-bits", given.min_bits, &options->min_bits, error));
    IRB_TRY(cli_number("--typical-bits", given.typical_bits, &options->typical_bits, error));
    IRB_TRY(cli_rotation(given.rotate, &options->rotation, error));
    options->same_side = given.same_side;
    options->cross_session = given.cross_session;
    options->comparators = (const char *const *)given.comparators;
    options->comparator_count = given.comparators ? g_strv_length(given.comparators) : 0;

    IRB_TRY(read_numbers("--threshold", given.thresholds, &r->thresholds, &options->threshold_count,
                         error));
    options->thresholds = r->thresholds;
    IRB_TRY(read_protocol(r, error));
    IRB_TRY(read_part(&r->part, error));

    if (cli_training_given() && (given.model || !irb_match_needs_model(options)))
        return IRB_FAIL(error, IRB_ERROR_USAGE,
                        "--train-eyes, --baseline and --sigma are for training on the spot, which "
                        "happens only for a comparator that needs a model and without --model");
    return irb_match_check(options, error);
}

static irb_status check_outputs(const cli *invocation, const request *r, irb_error *error) {
    const char *outputs[] = {given.scores, given.matrix,     given.candidates,
                             given.bob,    r->pyeer_genuine, r->pyeer_impostor,
                             given.out,    given.checkpoint};
    const char *inputs[] = {invocation->arguments[0], given.model, given.pairs,
                            invocation->argument_count > 1 ? invocation->arguments[1] : NULL};
    return cli_report_check(invocation, outputs, G_N_ELEMENTS(outputs), inputs,
                            G_N_ELEMENTS(inputs), error);
}

static irb_status train_on_the_spot(const cli *invocation, request *r, irb_error *error) {
    irb_train_options training;
    IRB_TRY(cli_training_options(&training, error));
    training.shifts = r->options.shifts;
    training.min_bits = r->options.min_bits;
    training.rotation = r->options.rotation;
    IRB_TRY(irb_train(r->gallery, &training, &invocation->run, &r->model, error));
    irb_note(&invocation->run.observer,
             "no --model was given, so one was trained on the first %zu eyes (sigma %.3f, baseline "
             "%.5f)",
             r->model->training_eye_count, r->model->sigma, r->model->baseline);
    return IRB_OK;
}

static irb_status load_inputs(cli *invocation, request *r, irb_error *error) {
    if (given.model) IRB_TRY(irb_model_load(given.model, &r->model, error));
    IRB_TRY(irb_gallery_load(invocation->arguments[0], &invocation->load, &r->gallery, error));
    if (invocation->argument_count > 1)
        IRB_TRY(irb_gallery_load(invocation->arguments[1], &invocation->load, &r->probes, error));
    if (given.pyeer || given.bob) IRB_TRY(irb_export_check(r->gallery, r->probes, error));
    if (given.pairs)
        IRB_TRY(irb_pairs_load(given.pairs, r->gallery, r->probes, given.skip_unknown,
                               &invocation->run.observer, &r->pairs, &r->options.pair_count,
                               error));
    r->options.pairs = r->pairs;
    if (!r->model && irb_match_needs_model(&r->options))
        IRB_TRY(train_on_the_spot(invocation, r, error));
    r->options.model = r->model;
    return IRB_OK;
}

static irb_status write_scores(const cli *invocation, const request *r, irb_error *error) {
    const irb_run_options *run = &invocation->run;
    if (given.pyeer)
        IRB_TRY(irb_write_pyeer(r->pyeer_genuine, r->pyeer_impostor, r->gallery, r->probes,
                                &r->options, run, error));
    if (given.bob)
        IRB_TRY(irb_write_bob(given.bob, r->gallery, r->probes, &r->options, run, error));
    if (given.scores)
        IRB_TRY(irb_write_scores(given.scores, r->gallery, r->probes, &r->options, run, error));
    if (given.matrix)
        IRB_TRY(irb_write_matrix(given.matrix, r->gallery, r->probes, &r->options, run, error));
    return IRB_OK;
}

static irb_status run(cli *invocation, irb_error *error) {
    g_auto(request) r = {0};
    IRB_TRY(read_options(&r, error));
    if (invocation->team->leads) IRB_TRY(check_outputs(invocation, &r, error));
    IRB_TRY(load_inputs(invocation, &r, error));

    invocation->work_unit = "pairs";
    g_autoptr(irb_match_result) result = NULL;
    irb_part_info info;
    IRB_TRY(invocation->team->match(r.gallery, r.probes, &r.options, &invocation->run, &r.part,
                                    &info, &result, error));
    if (!invocation->team->leads) return IRB_OK;
    if (!result) return cli_print((invocation->json ? irb_part_json : irb_part_text)(&info), error);

    IRB_TRY(write_scores(invocation, &r, error));
    if (given.candidates) IRB_TRY(irb_write_candidates(given.candidates, result, error));
    IRB_TRY(cli_report_match(invocation, result, r.model, error));
    return cli_print_match(invocation, result, error);
}

const cli_command cli_match = {
    .name = "match",
    .usage = "GALLERY [PROBES]",
    .summary = "Compare all pairs in a gallery, or probes with a gallery, and give error rates",
    .examples =
        "Examples:\n"
        "  irisbatch match gallery.npz --threshold 0.32 --json\n"
        "  irisbatch match templates --naming casia-interval --scores scores.csv\n"
        "  irisbatch match gallery.npz probes.npz --matrix distances.npy\n"
        "  irisbatch match gallery.npz probes.npz --top 10 --candidates candidates.csv\n"
        "  irisbatch match gallery.npz --pairs protocol.csv --pyeer scores\n"
        "  irisbatch match gallery.npz --comparator minhd --comparator minhd+gaussfit\n"
        "  irisbatch match gallery.npz --shard 3/8 --out part-3.npz --checkpoint saved-3.npz\n",
    .least_arguments = 1,
    .most_arguments = 2,
    .groups = CLI_INPUT | CLI_DEVICE | CLI_JSON,
    .options = entries,
    .run = run,
};
