/* Back ends hand back only the pairs below a gate. The gates here are as low as they can be while
 * every pair that could change the tally's lists and groups still comes back. */
#include "match/tallying.h"

#include <stdatomic.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/util.h"
#include "match/pilot.h"
#include "match/result.h"

/* One hand's gates for the searches in its tile. They are its own because whether a tie could
 * still win a place depends on where the tile lies. */
struct irb_lookout {
    _Atomic int *a_gates, *b_gates;
    size_t a_begin, b_begin;
};

/* For the pairs of `search` from (a, b) on. */
static void lower_gate(const irb_tally *tally, _Atomic int *gates, size_t search, size_t a,
                       size_t b) {
    int gate = irb_gate_to_beat(&tally->candidates[(search + 1) * tally->top - 1], a, b);
    gate = IRB_MAX(gate, irb_closeness_step(tally->nearest[search]));
    atomic_store_explicit(&gates[search], gate, memory_order_relaxed);
}

static void lower_a_gate(const irb_tally *tally, const struct irb_lookout *post, size_t a) {
    lower_gate(tally, post->a_gates, a, a, post->b_begin);
}

static void lower_b_gate(const irb_tally *tally, const struct irb_lookout *post, size_t b) {
    lower_gate(tally, post->b_gates, b, post->a_begin, b);
}

static void set_search_gates(const irb_tally *tally, struct irb_lookout *post, irb_tile *tile) {
    post->a_begin = tile->a_begin;
    post->b_begin = tile->b_begin;
    for (size_t a = tile->a_begin; a < tile->a_end; a++) lower_a_gate(tally, post, a);
    for (size_t b = tile->b_begin; post->b_gates && b < tile->b_end; b++)
        lower_b_gate(tally, post, b);
    tile->a_gates = post->a_gates;
    tile->b_gates = post->b_gates;
}

static int audit_gate(const irb_tallying *t, const irb_tile *tile) {
    if (!t->tally->audit_length) return 0;
    const irb_kept *last = &t->tally->closest[t->tally->audit_length - 1];
    if (irb_kept_before(&t->bound, last)) last = &t->bound;
    return irb_gate_to_beat(last, tile->a_begin, tile->b_begin);
}

static void set_gates(void *context, int hand, irb_tile *tile) {
    const irb_tallying *t = context;
    for (int c = 0; c < t->outline->comparator_count; c++)
        tile->gate[c] = IRB_MAX(0, (t->outline->gate_cell[c] - 1) * IRB_CELL_STEPS + 1);
    tile->gate[0] = IRB_MAX(tile->gate[0], audit_gate(t, tile));
    if (t->posts) set_search_gates(t->tally, &t->posts[hand], tile);
}

static void take_pairs(void *context, int hand, const irb_scored_pair *pairs, size_t count) {
    const irb_tallying *t = context;
    irb_tally_add_pairs(t->tally, t->outline, pairs, count);
    if (!t->posts) return;
    const struct irb_lookout *post = &t->posts[hand];
    for (const irb_scored_pair *pair = pairs; pair < pairs + count; pair++) {
        lower_a_gate(t->tally, post, pair->a);
        if (post->b_gates) lower_b_gate(t->tally, post, pair->b);
    }
}

static void drain_bins(void *context, uint32_t *bins) {
    const irb_tallying *t = context;
    irb_tally_drain_bins(t->tally, bins);
}

static bool post_lookouts(irb_tallying *t) {
    if (!t->tally->searches || t->plan->list) return true;
    if (!(t->posts = calloc(t->crew.count, sizeof *t->posts))) return false;
    for (struct irb_lookout *post = t->posts; post < t->posts + t->crew.count; post++) {
        if (!(post->a_gates = calloc(t->plan->a.count, sizeof *post->a_gates))) return false;
        if (t->plan->triangle && !(post->b_gates = calloc(t->plan->b.count, sizeof *post->b_gates)))
            return false;
    }
    return true;
}

static void note_assumptions(const irb_plan *plan, const irb_match_options *options,
                             const irb_observer *observer) {
    if (plan->left_out)
        irb_note(observer, "%zu templates of the model's training eyes are left out",
                 plan->left_out);
    if (!plan->triangle && !plan->b.gallery->text[IRB_LABEL] != !plan->a.gallery->text[IRB_LABEL])
        irb_note(observer, "only the %s labels, so no pair is known to be genuine",
                 plan->b.gallery->text[IRB_LABEL] ? "gallery has" : "probes have");
    if (plan->list && irb_plan_pairs(plan) < options->pair_count)
        irb_note(observer,
                 "comparing %zu of the %zu listed pairs; the rest repeat or reverse another, pair "
                 "a template with itself, or are ruled out by the options",
                 (size_t)irb_plan_pairs(plan), options->pair_count);
}

/* Names, the audit and the candidates cannot be spooled as the bits can. */
static irb_status check_memory(const irb_plan *plan, const irb_match_options *options,
                               const irb_run_options *run, irb_error *error) {
    enum { BYTES_A_TEMPLATE = 150, LITTLE = 1 << 20 };
    double templates = plan->b.count + (plan->triangle ? 0 : plan->a.count);
    double candidates = (double)plan->a.count * IRB_MIN((size_t)options->top, plan->b.count);
    double bytes =
        templates * BYTES_A_TEMPLATE + candidates * (sizeof(irb_kept) + sizeof(irb_named_pair));
    if (bytes < LITTLE) return IRB_OK;
    uint64_t limit = irb_memory_limit("");
    if (bytes > IRB_MAX(limit, run->memory))
        return IRB_FAIL(error, IRB_ERROR_MEMORY,
                        "the results for %.0f templates need %.1f GB, and this machine has %.1f "
                        "GB%s",
                        templates, bytes / 1e9, limit / 1e9, candidates ? "; lower --top" : "");
    if (run->memory && 2 * bytes > run->memory)
        irb_note(&run->observer,
                 "the results for %.0f templates alone need about %.0f MB, so the run may exceed "
                 "--memory",
                 templates, bytes / (1 << 20));
    return IRB_OK;
}

irb_status irb_tallying_open(irb_tallying *t, const irb_gallery *gallery, const irb_gallery *probes,
                             const irb_match_options *options, const irb_run_options *run,
                             irb_error *error) {
    *t = (irb_tallying){0};
    IRB_TRY(irb_plan_create(gallery, probes, options, &t->plan, error));
    note_assumptions(t->plan, options, &run->observer);
    IRB_TRY(check_memory(t->plan, options, run, error));
    t->tiles = irb_job_tiles(t->plan);
    IRB_TRY(irb_crew_open(&t->crew, t->plan, run, error));
    IRB_TRY(irb_outline_create(t->plan, options, t->crew.info.threads, &t->outline, error));
    IRB_TRY(irb_pilot_run(t->plan, t->outline, &t->bound, error));
    t->tally = irb_tally_create(t->outline);
    return t->tally && post_lookouts(t) ? IRB_OK : IRB_OUT_OF_MEMORY(error);
}

static irb_status tally_job(irb_tallying *t, irb_job *job, const irb_observer *observer,
                            irb_error *error) {
    job->set_gates = t->plan->list ? NULL : set_gates;
    job->take = take_pairs;
    job->drain_bins = drain_bins;
    job->context = t;
    return irb_crew_run(&t->crew, job, observer, error);
}

irb_status irb_tallying_run(irb_tallying *t, uint64_t *next, uint64_t end,
                            const irb_observer *observer, irb_error *error) {
    irb_job job = irb_job_over(t->plan, *next, end);
    irb_status status = tally_job(t, &job, observer, error);
    *next = job.next;
    return status;
}

irb_status irb_tallying_draw(irb_tallying *t, irb_supply supply, const irb_observer *observer,
                             irb_error *error) {
    irb_job job = irb_job_over(t->plan, 0, 0);
    job.supply = supply;
    return tally_job(t, &job, observer, error);
}

static void dismiss_crew(irb_tallying *t) {
    for (int i = 0; t->posts && i < t->crew.count; i++) {
        free(t->posts[i].a_gates);
        free(t->posts[i].b_gates);
    }
    free(t->posts);
    t->posts = NULL;
    irb_crew_close(&t->crew);
}

irb_status irb_tallying_finish(irb_tallying *t, irb_match_result **result, irb_error *error) {
    dismiss_crew(t); /* the result needs its memory */
    irb_status status = irb_result_create(t->outline, t->tally, result, error);
    t->outline = NULL;
    t->tally = NULL;
    return status;
}

void irb_tallying_close(irb_tallying *t) {
    dismiss_crew(t);
    irb_tally_free(t->tally);
    irb_outline_free(t->outline);
    irb_plan_free(t->plan);
    *t = (irb_tallying){0};
}
