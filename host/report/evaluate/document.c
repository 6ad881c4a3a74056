/* A comparison for people and for scripts. */
#include <math.h>

#include "report/evaluate/system.h"
#include "report/match.h"

static GStrv system_advice(const irb_system *system) {
    if (system->match) return irb_match_advice(system->match);
    g_autoptr(GStrvBuilder) advice = g_strv_builder_new();
    const irb_evaluation *e = system->evaluations;
    if (irb_poor_separation(e))
        IRB_ADVISE(advice,
                   "The result %s (EER %s, d' %s). The likely causes are labels that do not each "
                   "name one eye, and a matrix whose rows are in another order than its labels.",
                   irb_poor_separation(e), PERCENT(e->eer), DECIMAL(e->d_prime, 2));
    if (!system->eyes)
        IRB_ADVISE(advice,
                   "Intervals resample eyes, and these scores do not tell theirs. A table with the "
                   "columns a, b and score can, with --labels or a column 'genuine'.");
    uint64_t failed = e->genuine.failed + e->impostor.failed;
    if (failed)
        IRB_ADVISE(advice,
                   "%s pair%s without a score count as non-matches. If they were never compared, "
                   "leave them out of a table.",
                   COUNT(failed), irb_plural(failed));
    if (system->self_pairs)
        IRB_ADVISE(advice, "The rates leave out %s pair%s of a template with itself.",
                   COUNT(system->self_pairs), irb_plural(system->self_pairs));
    if (system->both_orders)
        IRB_ADVISE(advice, "The matrix is not symmetric, so each pair counts in both orders.");
    irb_advise_on_rates(advice, e);
    return g_strv_builder_end(advice);
}

static GStrv advice_on(const irb_comparison *comparison) {
    g_autoptr(GStrvBuilder) advice = g_strv_builder_new();
    const irb_system *first = comparison->systems, *end = first + comparison->system_count;
    for (const irb_system *system = first; system < end; system++) {
        const irb_evaluation *a = first->evaluations, *b = system->evaluations;
        bool as_many =
            a->genuine.count == b->genuine.count && a->impostor.count == b->impostor.count;
        g_autofree char *counts = g_strdup_printf(
            "%s genuine and %s impostor pairs against %s and %s", COUNT(b->genuine.count),
            COUNT(b->impostor.count), COUNT(a->genuine.count), COUNT(a->impostor.count));
        if (!system->same_pairs)
            IRB_ADVISE(advice,
                       "%s was not run on the same pairs as %s: it has %s. A difference between "
                       "them may come from the data.",
                       system->name, first->name, as_many ? "as many, of other names" : counts);
        if (system != first && !isnan(a->eer_interval.low) && !isnan(b->eer_interval.low) &&
            isnan(b->eer_difference.value))
            IRB_ADVISE(advice, "%s shares no eyes with %s, so there is no paired difference.",
                       system->name, first->name);
        g_auto(GStrv) own = system_advice(system);
        for (char **line = own; *line; line++) IRB_ADVISE(advice, "%s: %s", system->name, *line);
    }
    return g_strv_builder_end(advice);
}

static void add_densities(irb_plot *plot, const irb_system *system, int pen, bool alone) {
    const irb_counted_scores *counted = system->counted;
    const irb_distribution *kinds[] = {&system->evaluations->impostor,
                                       &system->evaluations->genuine};
    for (int class = 0; class < IRB_CLASSES; class ++) {
        if (kinds[class]->count == kinds[class]->failed) continue;
        irb_histogram histogram = {counted ? counted->even_bins[class] : kinds[class]->bins,
                                   .steps = IRB_SCORE_STEPS};
        g_autofree char *name = g_strconcat(system->name, class ? " genuine" : " impostor", NULL);
        irb_series *series = irb_density_add(plot, name, alone ? IRB_BARS : IRB_LINE,
                                             alone ? class : pen, histogram);
        series->thin = !class && !alone;
        if (!counted) continue;
        series->bar_width *= counted->span;
        for (guint i = 0; i < series->points->len; i++) {
            irb_plot_point *point = &g_array_index(series->points, irb_plot_point, i);
            *point = (irb_plot_point){counted->low + point->x * counted->span,
                                      point->y / counted->span, point->detail};
        }
    }
}

/* Distances from 0 to 1 share a plot, and scores on another scale get one each. */
static void plot_scores(irb_document *doc, const irb_comparison *comparison, irb_scale scale) {
    static const char caption[] =
        "Genuine pairs (thick) and impostors (thin). Each has an area of 1.";
    const char *ending = scale == IRB_LOG ? "-log" : "";
    irb_plot *shared = NULL;
    for (int s = 0; s < comparison->system_count; s++) {
        const irb_system *system = &comparison->systems[s];
        const irb_counted_scores *counted = system->counted;
        const irb_evaluation *e = system->evaluations;
        if (isnan(e->genuine.mean) && isnan(e->impostor.mean)) continue;
        bool alone = counted && (system->similarity || counted->low != 0 || counted->span != 1);
        irb_plot *plot = alone ? NULL : shared;
        if (!plot) {
            g_autofree char *name = alone ? g_strdup_printf("scores-%d%s", s + 1, ending)
                                          : g_strconcat("scores", ending, NULL);
            plot =
                irb_doc_plot(doc, name, *ending ? "Scores, log scale" : "Scores",
                             alone ? "On the system's own scale. Each has an area of 1." : caption);
            irb_density_axes(plot, system->similarity ? "Similarity" : "Distance", scale);
        }
        add_densities(plot, system, s, alone);
        if (alone)
            irb_density_fit(plot);
        else
            shared = plot;
    }
    if (shared) irb_density_fit(shared);
}

static void plot_binomials(irb_document *doc, const irb_comparison *comparison) {
    irb_binomial fits[IRB_MAX_SYSTEMS];
    int count = 0;
    for (int s = 0; s < comparison->system_count; s++) {
        const irb_match_result *match = comparison->systems[s].match;
        if (!match || !(match->degrees_of_freedom > 0)) continue;
        fits[count++] = (irb_binomial){comparison->systems[s].name,
                                       irb_histogram_of(&match->unshifted_impostor),
                                       match->degrees_of_freedom, s};
    }
    irb_binomial_plots(doc, fits, count);
}

static void put_systems(irb_document *doc, const irb_comparison *comparison) {
    irb_doc_table(doc, "What each was run on", "llrrrrr");
    IRB_DOC_ROW(doc, "System", "Scores", "Templates", "Eyes", "Genuine pairs", "Impostor pairs",
                "Failed pairs");
    for (const irb_system *s = comparison->systems;
         s < comparison->systems + comparison->system_count; s++) {
        const irb_evaluation *e = s->evaluations;
        g_autofree char *matched =
            s->match ? g_strdup_printf("%s%s, %d shifts", s->match->evaluations[0].comparator,
                                       s->evaluation_count > 1 ? " and others" : "",
                                       s->match->settings.shifts)
                     : NULL;
        IRB_DOC_ROW(doc, s->name,
                    matched         ? matched
                    : s->similarity ? "similarities"
                                    : "distances",
                    s->templates ? COUNT(s->templates) : "-", s->eyes ? COUNT(s->eyes) : "-",
                    COUNT(e->genuine.count), COUNT(e->impostor.count),
                    COUNT(e->genuine.failed + e->impostor.failed));
    }
}

static void put_freedom(irb_document *doc, const irb_comparison *comparison) {
    irb_doc_table(doc, "Unshifted impostors and their binomial", "lrrr")->formats |=
        IRB_FORMAT_LATEX;
    IRB_DOC_ROW(doc, "System", "Mean", "SD", "Degrees of freedom");
    for (const irb_system *s = comparison->systems;
         s < comparison->systems + comparison->system_count; s++)
        if (s->match)
            IRB_DOC_ROW(doc, s->name, DECIMAL(s->match->unshifted_impostor.mean, 4),
                        DECIMAL(s->match->unshifted_impostor.std, 4),
                        DECIMAL(s->match->degrees_of_freedom, 0));
}

irb_document *irb_comparison_document(const irb_comparison *comparison) {
    irb_document *doc =
        irb_doc_new("Iris systems side by side", advice_on(comparison), &comparison->run);
    if (comparison->evaluation_count == 1) irb_doc_rate_headlines(doc, comparison->evaluations);
    irb_doc_rates(doc, comparison->evaluations, comparison->evaluation_count);

    irb_doc_section(doc, "Distributions");
    irb_doc_moments(doc, comparison->evaluations, comparison->evaluation_count, true);
    plot_scores(doc, comparison, IRB_LINEAR);
    plot_scores(doc, comparison, IRB_LOG);
    put_freedom(doc, comparison);
    plot_binomials(doc, comparison);

    irb_doc_section(doc, "Systems");
    put_systems(doc, comparison);
    return doc;
}

/* `from` is NULL for the first system. */
static json_t *scores_json(const irb_system *system, const char *from) {
    json_t *root = json_pack("{so so so sb so}", "advice", irb_json_advice(system_advice(system)),
                             "templates", irb_count_if(system->templates, system->templates),
                             "eyes", irb_count_if(system->eyes, system->eyes), "similarity",
                             system->similarity, "self_pairs", json_integer(system->self_pairs));
    json_object_update_new(root, irb_rates_json(system->evaluations, true));
    if (from)
        json_object_set_new(root, "difference", irb_differences_json(system->evaluations, from));
    return root;
}

json_t *irb_comparison_json(const irb_comparison *comparison) {
    json_t *systems = json_object();
    for (int s = 0; s < comparison->system_count; s++) {
        const irb_system *system = &comparison->systems[s];
        const char *from = s ? comparison->evaluations[0].comparator : NULL;
        json_t *entry =
            system->match ? irb_match_tree(system->match, from) : scores_json(system, from);
        json_object_del(entry, "run");
        json_object_set_new(entry, "same_pairs",
                            system->same_pairs < 0 ? json_null()
                                                   : json_boolean(system->same_pairs));
        json_object_set_new(systems, system->name, entry);
    }
    return json_pack("{so so so}", "advice", irb_json_advice(advice_on(comparison)), "systems",
                     systems, "run", irb_json_run(&comparison->run));
}
