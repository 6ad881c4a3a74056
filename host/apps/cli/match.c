/* irisbatch match: all pairs, or a shard of them. */
#include "apps/cli/report.h"
#include "apps/cli/train.h"
#include "report/scores.h"

static irb_match_options options;
static irb_part_options part;

static struct {
    const char *model, *pairs, *scores, *matrix, *candidates, *pyeer, *bob;
    bool skip_unknown;
} given;

static irb_status read_shard(const char *word, irb_error *error) {
    g_auto(GStrv) numbers = g_strsplit(word, "/", 2);
    guint64 shard, shards;
    if (g_strv_length(numbers) != 2 ||
        !g_ascii_string_to_unsigned(numbers[0], 10, 0, INT32_MAX, &shard, NULL) ||
        !g_ascii_string_to_unsigned(numbers[1], 10, 1, INT32_MAX, &shards, NULL))
        return CLI_MISUSE(error, "--shard is '%s'; write it as I/N, such as 3/8", word);
    part.shard = (int)shard;
    part.shards = (int)shards;
    return IRB_OK;
}

static const cli_option scoring[] = {
    {"comparator", "NAME", "How a pair is scored (repeatable; default: minhd)",
     .texts = &options.comparators, .length = &options.comparator_count,
     .names = irb_comparator_name},
    {"typical-bits", "N", "The overlap that daugman normalises to (default: the gallery's mean)",
     .number = &options.typical_bits},
    {"model", "FILE.json", "From 'irisbatch train' (default: trained on the spot if needed)",
     .text = &given.model},
    {0},
};

static const cli_option pairing[] = {
    {"same-side", NULL, "Compare left eyes only with left, and right with right",
     .flag = &options.same_side},
    {"cross-session", NULL, "Compare only templates of different sessions",
     .flag = &options.cross_session},
    {"pairs", "FILE.csv", "Compare only the pairs named in this table", .text = &given.pairs},
    {"skip-unknown", NULL, "Leave out listed pairs whose templates are missing",
     .flag = &given.skip_unknown, .needs = "pairs"},
    {0},
};

static const cli_option figures[] = {
    {"threshold", "T", "Count the errors at this distance (repeatable)",
     .numbers = &options.thresholds, .length = &options.threshold_count},
    {"top", "K", "Identify: each probe's K best candidates, the CMC curve and FNIR",
     .count = &options.top, .nonzero = true},
    {"fpir", "F", "Give the FNIR at this FPIR (repeatable; default: 0.1, 0.01 and 0.001)",
     .numbers = &options.fpirs, .length = &options.fpir_count, .needs = "top"},
    {"audit", "N", "Closest impostors and worst genuine pairs to list (default: 10)",
     .count = &options.audit_length},
    {"resamples", "N", "Resamples of the eyes behind the intervals (default: 400; 0 for none)",
     .count = &options.resamples},
    {"seed", "N", "Of the resampling (default: 0)", .seed = &options.seed},
    {0},
};

static const cli_option score_files[] = {
    {"scores", "FILE.csv", "Write every pair's score", .text = &given.scores},
    {"matrix", "FILE.npy", "Write the scores as a matrix", .text = &given.matrix},
    {"candidates", "FILE.csv", "Write the candidates of --top", .text = &given.candidates,
     .needs = "top"},
    {"pyeer", "NAME", "Write the scores for PyEER, to NAME_genuine.txt and NAME_impostor.txt",
     .text = &given.pyeer},
    {"bob", "FILE.txt", "Write the scores for bob.measure", .text = &given.bob},
    {0},
};

static const cli_option long_runs[] = {
    {"checkpoint", "FILE.npz", "Save progress here, and resume from it", .text = &part.checkpoint},
    {"checkpoint-every", "SECONDS", "Time between checkpoints (default: 60)",
     .number = &part.checkpoint_seconds, .nonzero = true, .needs = "checkpoint"},
    {"shard", "I/N", "Score only share I of N, counting from 1, and write it to --out",
     .read = read_shard},
    {"out", "FILE.npz", "Write the tally, for 'irisbatch merge'", .text = &part.out, .letter = 'o'},
    {0},
};

static const cli_section sections[] = {
    CLI_INPUT_SECTION,
    {"Which pairs", pairing},
    {"Scoring", cli_shift_options},
    {"Scoring", scoring},
    {"Training on the spot", cli_training_options},
    {"Figures", figures},
    {"Output", cli_report_options},
    {"Output", score_files},
    {"Long runs", long_runs},
    CLI_DEVICE_SECTION,
    CLI_JSON_SECTION,
    CLI_LAST_SECTION,
};

static void set_defaults(void) {
    options = irb_match_defaults();
    cli_training = irb_train_defaults();
}

/* Everything that one invocation owns. */
typedef struct {
    uint32_t *pairs;
    char *pyeer_genuine, *pyeer_impostor;
    irb_gallery *gallery, *probes;
    irb_model *model;
} request;

static void request_clear(request *r) {
    g_free(r->pairs);
    g_free(r->pyeer_genuine);
    g_free(r->pyeer_impostor);
    irb_gallery_free(r->gallery);
    irb_gallery_free(r->probes);
    irb_model_free(r->model);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(request, request_clear)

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
            return CLI_MISUSE(error, "%s needs all pairs, and a shard has some; %s",
                              outputs[i].option, outputs[i].remedy);
    return IRB_OK;
}

static irb_status read_options(request *r, irb_error *error) {
    options.shifts = cli_training.shifts;
    options.min_bits = cli_training.min_bits;
    options.rotation = cli_training.rotation;
    if (given.pyeer) {
        r->pyeer_genuine = g_strconcat(given.pyeer, "_genuine.txt", NULL);
        r->pyeer_impostor = g_strconcat(given.pyeer, "_impostor.txt", NULL);
    }
    CLI_TRY(irb_part_check(&part, error));
    if (part.shards > 1) CLI_TRY(check_fits_a_shard(error));
    bool training = cli_given("train-eyes") || cli_given("baseline") || cli_given("sigma");
    if (training && (given.model || !irb_match_needs_model(&options)))
        return CLI_MISUSE(
            error, "--train-eyes, --baseline and --sigma are for training on the spot, which "
                   "happens only for a comparator that needs a model and without --model");
    return irb_match_check(&options, error);
}

static irb_status check_outputs(const cli *invocation, const request *r, irb_error *error) {
    const char *outputs[] = {given.scores, given.matrix,     given.candidates,
                             given.bob,    r->pyeer_genuine, r->pyeer_impostor,
                             part.out,     part.checkpoint};
    const char *inputs[] = {invocation->arguments[0], given.model, given.pairs,
                            invocation->argument_count > 1 ? invocation->arguments[1] : NULL};
    return cli_report_check(invocation, outputs, G_N_ELEMENTS(outputs), inputs,
                            G_N_ELEMENTS(inputs), error);
}

static irb_status train_on_the_spot(const cli *invocation, request *r, irb_error *error) {
    CLI_TRY(irb_train(r->gallery, &cli_training, &invocation->run, &r->model, error));
    cli_note("no --model was given, so one was trained on the first %zu eyes (sigma %.3f, baseline "
             "%.5f)",
             r->model->training_eye_count, r->model->sigma, r->model->baseline);
    return IRB_OK;
}

static irb_status load_inputs(cli *invocation, request *r, irb_error *error) {
    if (given.model) CLI_TRY(irb_model_load(given.model, &r->model, error));
    CLI_TRY(irb_gallery_load(invocation->arguments[0], &invocation->load, &r->gallery, error));
    if (invocation->argument_count > 1)
        CLI_TRY(irb_gallery_load(invocation->arguments[1], &invocation->load, &r->probes, error));
    if (given.pyeer || given.bob) CLI_TRY(irb_export_check(r->gallery, r->probes, error));
    if (given.pairs)
        CLI_TRY(irb_pairs_load(given.pairs, r->gallery, r->probes, given.skip_unknown,
                               &invocation->run.observer, &r->pairs, &options.pair_count, error));
    options.pairs = r->pairs;
    if (!r->model && irb_match_needs_model(&options))
        CLI_TRY(train_on_the_spot(invocation, r, error));
    options.model = r->model;
    return IRB_OK;
}

static irb_status write_scores(const cli *invocation, const request *r, irb_error *error) {
    const irb_run_options *run = &invocation->run;
    if (given.pyeer)
        CLI_TRY(irb_write_pyeer(r->pyeer_genuine, r->pyeer_impostor, r->gallery, r->probes,
                                &options, run, error));
    if (given.bob) CLI_TRY(irb_write_bob(given.bob, r->gallery, r->probes, &options, run, error));
    if (given.scores)
        CLI_TRY(irb_write_scores(given.scores, r->gallery, r->probes, &options, run, error));
    if (given.matrix)
        CLI_TRY(irb_write_matrix(given.matrix, r->gallery, r->probes, &options, run, error));
    return IRB_OK;
}

static irb_status run(cli *invocation, irb_error *error) {
    g_auto(request) r = {0};
    CLI_TRY(read_options(&r, error));
    if (invocation->team->leads) CLI_TRY(check_outputs(invocation, &r, error));
    CLI_TRY(load_inputs(invocation, &r, error));

    invocation->work_unit = "pairs";
    g_autoptr(irb_match_result) result = NULL;
    irb_part_info info;
    CLI_TRY(invocation->team->match(r.gallery, r.probes, &options, &invocation->run, &part, &info,
                                    &result, error));
    if (!invocation->team->leads) return IRB_OK;
    if (!result) return cli_print((invocation->json ? irb_part_json : irb_part_text)(&info), error);

    CLI_TRY(write_scores(invocation, &r, error));
    if (given.candidates) CLI_TRY(irb_write_candidates(given.candidates, result, error));
    CLI_TRY(cli_report_match(invocation, result, r.model, error));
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
    .sections = sections,
    .set_defaults = set_defaults,
    .run = run,
};
