#include "model/pairs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/util.h"
#include "match/index.h"
#include "rules/lanes.h"
#include "rules/profile.h"

enum {
    DEFAULT_EYES = 20,
    BLOCK_COUNTS = 1 << 22, /* held at once, unless one template's pairs have more */
};

static irb_status choose_eyes(const irb_gallery *gallery, int wanted, irb_training_set *set,
                              irb_error *error) {
    if (wanted < 2 && wanted != IRB_DEFAULT)
        return IRB_FAIL(error, IRB_ERROR_USAGE,
                        "--train-eyes is %d; impostor pairs need at least 2", wanted);
    if (!gallery->text[IRB_LABEL])
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "training needs labels to tell genuine pairs from impostors, and the "
                        "gallery has none; give --labels, --eye-pattern or --naming");
    IRB_TRY(irb_eye_list_make(gallery, IRB_LABEL, &set->eyes, error));
    if (set->eyes.count == 1)
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "training needs at least 2 eyes, and every template is labelled '%s'",
                        set->eyes.labels[0]);
    if (wanted != IRB_DEFAULT && (size_t)wanted > set->eyes.count)
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "--train-eyes is %d, and the gallery has only %zu eyes", wanted,
                        set->eyes.count);
    set->eyes.count =
        IRB_MIN(set->eyes.count, wanted == IRB_DEFAULT ? DEFAULT_EYES : (size_t)wanted);
    return IRB_OK;
}

/* The number of a template's eye, or -1 if it is not a training eye. */
static int find_eye(const irb_training_set *set, const irb_gallery *gallery, size_t i) {
    return irb_eye_number(&set->eyes, irb_gallery_text(gallery, IRB_LABEL, i));
}

static irb_status copy_templates(const irb_gallery *gallery, irb_training_set *set,
                                 irb_error *error) {
    size_t count = 0;
    for (size_t i = 0; i < gallery->count; i++) count += find_eye(set, gallery, i) >= 0;
    IRB_TRY(irb_gallery_create(gallery->shape, count, &set->gallery, error));
    if (!(set->eye = irb_alloc_lines(count, sizeof *set->eye))) return IRB_OUT_OF_MEMORY(error);

    for (size_t i = 0, copy = 0; i < gallery->count; i++) {
        int eye = find_eye(set, gallery, i);
        if (eye < 0) continue;
        irb_gallery_copy_bits(set->gallery, copy, gallery, i);
        set->eye[copy++] = eye;
    }
    return IRB_OK;
}

/* A query checks the labels and options, and fills in defaults, just as it would for matching. */
static irb_status resolve_options(const irb_gallery *gallery, const irb_train_options *options,
                                  irb_training_set *set, irb_error *error) {
    irb_match_options matching = irb_match_defaults();
    matching.shifts = options->shifts;
    matching.min_bits = options->min_bits;
    matching.rotation = options->rotation;
    irb_query *query;
    IRB_TRY(irb_query_create(gallery, NULL, &matching, &query, error));
    set->shifts = query->rules.shifts;
    set->min_bits = query->rules.min_bits;
    set->rotation = query->rotation;
    irb_query_free(query);
    return IRB_OK;
}

irb_status irb_training_set_create(const irb_gallery *gallery, const irb_train_options *options,
                                   irb_training_set *set, irb_error *error) {
    *set = (irb_training_set){0};
    IRB_TRY(resolve_options(gallery, options, set, error));
    IRB_TRY(choose_eyes(gallery, options->train_eyes, set, error));
    return copy_templates(gallery, set, error);
}

void irb_training_set_free(irb_training_set *set) {
    irb_gallery_free(set->gallery);
    free(set->eye);
    free(set->eyes.labels);
}

/* One walk over the pairs, a block of templates at a time. */
typedef struct walk {
    const irb_training_set *set;
    irb_rules rules;
    size_t block;
    int32_t *differing, *valid; /* [block][templates from the block's first][2K + 1] */
    double *distance;           /* [2K + 1] */
    irb_training_visitor *visit;
    void *context;
} walk;

static void visit_pair(const walk *w, bool genuine, size_t counts_at) {
    int shifts = w->rules.shifts;
    irb_profile counts = {.rules = &w->rules,
                          .differing = w->differing + counts_at,
                          .valid = w->valid + counts_at,
                          .stride = 1};
    profile_align(&counts);
    for (int i = 0; i <= 2 * shifts; i++)
        w->distance[i] = profile_eligible(&counts, i - shifts)
                             ? (double)counts.differing[i] / counts.valid[i]
                             : NAN;

    irb_training_pair pair = {.genuine = genuine,
                              .failed = profile_failed(&counts),
                              .shifts = shifts,
                              .best_shift = counts.best_shift,
                              .distance = w->distance + shifts};
    if (!pair.failed) pair.least_step = grid_step(profile_distance(&counts, pair.best_shift));
    w->visit(w->context, &pair);
}

static irb_status visit_block(const walk *w, const irb_run_options *run, size_t first,
                              irb_error *error) {
    const irb_training_set *set = w->set;
    irb_gallery rest = *set->gallery; /* a view that skips the templates already paired */
    rest.codes = irb_gallery_code(set->gallery, first);
    rest.masks = irb_gallery_mask(set->gallery, first);
    rest.count -= first;
    size_t rows = IRB_MIN(w->block, rest.count), terms = 2 * set->shifts + 1;

    irb_match_options options = irb_match_defaults();
    options.shifts = set->shifts;
    options.rotation = set->rotation;
    irb_run_options on_cpu = {.device = "cpu", .threads = run->threads};
    IRB_TRY(
        irb_count_shifts(&rest, NULL, &options, &on_cpu, 0, rows, w->differing, w->valid, error));
    for (size_t a = 0; a < rows; a++)
        for (size_t b = a + 1; b < rest.count; b++)
            visit_pair(w, set->eye[first + a] == set->eye[first + b], (a * rest.count + b) * terms);

    uint64_t all = set->gallery->count, left = rest.count - rows;
    uint64_t pairs = (all * all - all) / 2;
    return irb_progress(&run->observer, pairs - (left * left - left) / 2, pairs, error);
}

irb_status irb_training_set_visit(const irb_training_set *set, const irb_run_options *run,
                                  irb_training_visitor *visit, void *context, irb_error *error) {
    size_t count = set->gallery->count, terms = 2 * set->shifts + 1;
    size_t block = IRB_MIN(count, irb_divide_up(BLOCK_COUNTS, count * terms));
    walk w = {.set = set,
              .rules = {.shifts = set->shifts, .min_bits = set->min_bits},
              .block = block,
              .differing = irb_alloc_lines(block * count * terms, sizeof *w.differing),
              .valid = irb_alloc_lines(block * count * terms, sizeof *w.valid),
              .distance = irb_alloc_lines(terms, sizeof *w.distance),
              .visit = visit,
              .context = context};
    irb_status status = w.differing && w.valid && w.distance ? IRB_OK : IRB_OUT_OF_MEMORY(error);
    for (size_t first = 0; status == IRB_OK && first < count; first += block)
        status = visit_block(&w, run, first, error);
    free(w.differing);
    free(w.valid);
    free(w.distance);
    return status;
}
