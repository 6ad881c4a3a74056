/* The resident index. Scoring is the only part of a search whose cost grows with the gallery. */
#include <math.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/util.h"
#include "match/index.h"
#include "match/join.h"
#include "match/settings.h"
#include "match/tally.h"

/* Copies the first `count` templates of `from` to the places from `at`, with all that tags need. */
static irb_status copy_templates(irb_gallery *to, size_t at, const irb_gallery *from, size_t count,
                                 irb_error *error) {
    static const irb_field fields[] = {IRB_NAME, IRB_SIDE, IRB_SESSION};
    for (size_t i = 0; i < count; i++) {
        irb_gallery_copy_bits(to, at + i, from, i);
        for (size_t f = 0; f < IRB_LENGTH(fields); f++) {
            const char *text = irb_gallery_text(from, fields[f], i);
            if (text) IRB_TRY(irb_gallery_set_text(to, fields[f], at + i, text, error));
        }
    }
    return to->origin || !from->origin ? IRB_OK : irb_gallery_set_origin(to, from->origin, error);
}

/* A gallery with room for `capacity` templates, which starts with the first `count` of `from`. */
static irb_status copy_with_room(const irb_gallery *from, size_t count, size_t capacity,
                                 uint64_t memory, irb_gallery **copy, irb_error *error) {
    IRB_TRY(irb_gallery_create_within(from->shape, capacity, memory, copy, error));
    (*copy)->shifts = from->shifts;
    (*copy)->rotation = from->rotation;
    return copy_templates(*copy, 0, from, count, error);
}

static irb_status refuse_unused(const irb_match_options *options, irb_error *error) {
    const char *unused = options->comparator_count > 1               ? "a second comparator"
                         : options->threshold_count                  ? "thresholds"
                         : options->pairs                            ? "a list of pairs"
                         : options->fpir_count || options->fmr_count ? "target rates"
                         : options->by_count || options->reject_by   ? "columns to give rates by"
                                                                     : NULL;
    if (!unused) unused = irb_settings_given(options, IRB_FINDING_OPTIONS);
    if (!unused) unused = irb_settings_given(options, IRB_INTERVAL_OPTIONS);
    if (!unused) return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_USAGE, "an index only finds candidates, so it cannot take %s",
                    unused);
}

static irb_status fill_index(irb_index *index, const irb_gallery *gallery, irb_match_options given,
                             const irb_run_options *run, irb_error *error) {
    irb_match_options options = given;
    IRB_TRY(refuse_unused(&options, error));
    IRB_TRY(irb_options_resolve(gallery, NULL, &options, error));
    IRB_TRY(irb_index_init(index, gallery, &options, false, true, error));
    index->given_shifts = given.shifts;
    index->given_rotation = given.rotation;
    size_t count = gallery->count;
    IRB_TRY(copy_with_room(gallery, count, count, run->memory, &index->copy, error));
    IRB_TRY(irb_index_extend(index, index->copy, count, error));
    return irb_dispatcher_open(&index->dispatcher, &index->within, run, error);
}

irb_status irb_index_create(const irb_gallery *gallery, const irb_match_options *options,
                            const irb_run_options *run, irb_index **index, irb_error *error) {
    if (!(*index = calloc(1, sizeof **index))) return IRB_OUT_OF_MEMORY(error);
    irb_status status = fill_index(*index, gallery, options ? *options : irb_match_defaults(),
                                   irb_run_or_default(run), error);
    if (status != IRB_OK) {
        irb_index_free(*index);
        *index = NULL;
    }
    return status;
}

void irb_index_free(irb_index *index) {
    if (index) irb_index_clear(index);
    free(index);
}

size_t irb_index_count(const irb_index *index) {
    return index->within.b.count;
}

const char *irb_index_name(const irb_index *index, size_t position) {
    return irb_gallery_text(index->copy, IRB_NAME, position);
}

/* Refuses templates that a match would refuse, or would score by other rules than the index has. */
static irb_status check_newcomers(const irb_index *index, const irb_gallery *others,
                                  const char *what, irb_error *error) {
    if (index->broken)
        return IRB_FAIL(error, IRB_ERROR_MEMORY, "the index ran out of memory; create it again");
    irb_match_options options = irb_match_defaults();
    options.shifts = index->given_shifts;
    options.rotation = index->given_rotation;
    IRB_TRY(irb_templates_alike(index->copy, others, what, error));
    IRB_TRY(irb_options_resolve(index->copy, others, &options, error));
    if (options.shifts == index->within.rules.shifts && options.rotation == index->within.rotation)
        return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_INPUT,
                    "%s record other shifts or another rotation than the index was made with; "
                    "give it `shifts` and `rotate` when it is made",
                    what);
}

/* The copy grows by half at a time, so that adding templates one by one stays cheap. */
static irb_status append(irb_index *index, const irb_gallery *more, irb_error *error) {
    size_t count = irb_index_count(index), total = count + more->count;
    irb_gallery *copy = index->copy;
    irb_status status = IRB_OK;
    if (total > copy->count) {
        size_t capacity = IRB_MAX(total, IRB_MIN(count + count / 2, IRB_MAX_TEMPLATES));
        status = copy_with_room(index->copy, count, capacity, copy->memory, &copy, error);
    }
    if (status == IRB_OK) {
        status = copy_templates(copy, count, more, more->count, error);
        if (status == IRB_OK) status = irb_index_extend(index, copy, total, error);
        index->broken = status != IRB_OK;
    }
    if (copy != index->copy) irb_gallery_free(status == IRB_OK ? index->copy : copy);
    if (status == IRB_OK) index->copy = copy;
    return status;
}

irb_status irb_index_add(irb_index *index, const irb_gallery *more, irb_error *error) {
    IRB_TRY(check_newcomers(index, more, "the added templates", error));
    IRB_TRY(irb_index_check_names(index, more, error));
    /* Tagging them as probes finds one without a side or session. */
    IRB_AUTO(irb_query_clear) irb_query trial = {0};
    IRB_TRY(irb_query_init(&trial, index, more, error));
    return append(index, more, error);
}

static void take_pairs(void *searches, const irb_scored_pair *pairs, size_t count) {
    for (const irb_scored_pair *pair = pairs; pair < pairs + count; pair++) {
        irb_ranked ranked = irb_pair_ranked(pair, false);
        irb_searches_offer(searches, pair->a, &ranked, false);
    }
}

static void list_candidates(const irb_query *query, const irb_searches *searches, size_t top,
                            irb_candidate *found) {
    for (size_t i = 0; i < searches->count * top; i++) {
        size_t search = i / top, rank = i % top;
        const irb_ranked *pair =
            rank < searches->top ? &searches->candidates[search * searches->top + rank] : NULL;
        found[i] = (irb_candidate){.score = NAN, .index = -1};
        if (!pair || !pair->key) continue;
        double score =
            irb_shown_score(query->rules.comparator[0], pair->score, pair->differing, pair->valid);
        found[i] = (irb_candidate){score, pair->b, pair->shift, pair->differing, pair->valid};
    }
}

irb_status irb_index_search(irb_index *index, const irb_gallery *probes, int top,
                            const irb_observer *observer, irb_candidate *found, irb_error *error) {
    if (top < 1) return IRB_FAIL(error, IRB_ERROR_USAGE, "top is %d; it must be 1 or more", top);
    IRB_TRY(check_newcomers(index, probes, "the probes", error));
    IRB_AUTO(irb_query_clear) irb_query query = {0};
    IRB_AUTO(irb_searches_clear) irb_searches searches = {0};
    IRB_TRY(irb_query_init(&query, index, probes, error));
    if (!irb_searches_init(&searches, probes->count, IRB_MIN((size_t)top, query.b.count)))
        return IRB_OUT_OF_MEMORY(error);
    IRB_TRY(irb_dispatcher_begin(&index->dispatcher, &query, error));
    irb_pass pass = irb_pass_over(irb_query_tiles(&query));
    pass.searches = pass.context = &searches;
    pass.take = take_pairs;
    pass.brief = true;
    IRB_TRY(irb_dispatch(&index->dispatcher, &pass, observer, error));
    list_candidates(&query, &searches, top, found);
    return IRB_OK;
}
