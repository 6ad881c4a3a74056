/* Learning the covariance, so that no template is rebuilt with anything that its own eye taught.
 *
 * The gallery's eyes are dealt into folds. A teacher belongs to its eye's fold or, if the gallery
 * lacks that eye, to the strangers. A fold learns from all the teachers but its own. */
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "gallery/eye_list.h"
#include "gallery/spelling.h"
#include "match/join.h"
#include "reconstruct/kriging/covariance.h"

enum {
    STRANGERS = IRB_FOLDS,
    CLASSES,
    FOLD_BITS = 1 << 16,  /* to learn from in each fold; more would change next to nothing */
    LEAST_TEMPLATES = 16, /* however large they are */
};

/* What one class of teachers has taught. */
typedef struct lesson {
    float *sums;
    uint64_t bits;
    size_t templates;
} lesson;

typedef struct learning {
    irb_kriging *kriging;
    const irb_gallery *gallery, *teachers;
    uint8_t *classes; /* of each teacher */
    lesson lessons[CLASSES];
} learning;

static void classify(const irb_gallery *gallery, int column, const irb_eye_list *eyes,
                     uint8_t *classes) {
    for (size_t i = 0; i < gallery->count; i++) {
        int eye = irb_eye_number(eyes, irb_gallery_text(gallery, column, i));
        classes[i] = eye < 0 ? STRANGERS : eye % IRB_FOLDS;
    }
}

static bool both_have(const learning *learn, int column) {
    return irb_gallery_text(learn->gallery, column, 0) &&
           irb_gallery_text(learn->teachers, column, 0);
}

/* Eyes are known by their labels. Without those, all that can be told apart is templates. */
static irb_status deal_folds(learning *learn, irb_error *error) {
    const irb_gallery *gallery = learn->gallery, *teachers = learn->teachers;
    int column = both_have(learn, IRB_LABEL) ? IRB_LABEL : IRB_NAME;
    if (!both_have(learn, column)) {
        for (size_t i = 0; i < gallery->count; i++) learn->kriging->fold[i] = i % IRB_FOLDS;
        for (size_t i = 0; i < teachers->count; i++)
            learn->classes[i] = teachers == gallery ? i % IRB_FOLDS : STRANGERS;
        return IRB_OK;
    }
    irb_eye_list eyes;
    IRB_TRY(irb_eye_list_make(gallery, column, &eyes, error));
    classify(gallery, column, &eyes, learn->kriging->fold);
    classify(teachers, column, &eyes, learn->classes);
    free(eyes.labels);
    return IRB_OK;
}

/* A masked bit counts as 0, so that its value teaches nothing. Returns the valid bits. */
static uint64_t load_values(const irb_gallery *teachers, size_t index, int length, float *values) {
    const uint8_t *code = irb_gallery_code(teachers, index),
                  *mask = irb_gallery_mask(teachers, index);
    uint64_t bits = 0;
    for (int row = 0; row < irb_shape_rows(teachers->shape); row++, values += length) {
        size_t at = row * teachers->row_bytes;
        for (int angle = 0; angle < teachers->shape.angles; angle++) {
            int valid = irb_row_bit(mask + at, angle);
            values[angle] = valid * (2 * irb_row_bit(code + at, angle) - 1);
            bits += valid;
        }
    }
    return bits;
}

/* One in this many of a class's teachers is used. 0 if the class has none. */
static size_t stride_of(const learning *learn, size_t class) {
    size_t members = 0, wanted = irb_divide_up(FOLD_BITS, irb_shape_bits(learn->gallery->shape));
    for (size_t i = 0; i < learn->teachers->count; i++) members += learn->classes[i] == class;
    wanted = IRB_MAX(wanted * (class == STRANGERS ? IRB_FOLDS : 1), LEAST_TEMPLATES);
    return irb_divide_up(members, wanted);
}

static irb_status learn_class(void *context, size_t class, int thread, irb_error *error) {
    (void)thread;
    learning *learn = context;
    size_t stride = stride_of(learn, class);
    if (stride == 0) return IRB_OK;

    const irb_spectral_shape *spectral = &learn->kriging->spectral;
    lesson *taught = &learn->lessons[class];
    taught->sums = calloc(irb_covariance_floats(spectral), sizeof(float));
    IRB_AUTOFREE float *values =
        irb_alloc_zeros((size_t)irb_shape_rows(spectral->shape) * spectral->length, sizeof(float));
    IRB_AUTOFREE void *memory = irb_alloc_zeros(1, irb_transformer_bytes(spectral));
    if (!taught->sums || !values || !memory) return IRB_OUT_OF_MEMORY(error);
    irb_transformer transformer = irb_transformer_in(spectral, memory);
    for (size_t i = 0, seen = 0; i < learn->teachers->count; i++) {
        if (learn->classes[i] != class || seen++ % stride) continue;
        uint64_t bits = load_values(learn->teachers, i, spectral->length, values);
        irb_covariance_add(&transformer, values, taught->sums);
        taught->bits += bits;
        taught->templates += bits > 0;
    }
    return IRB_OK;
}

/* The other classes are added up for each fold. Subtracting the fold's own from one total would
 * leave a trace of it in the rounding. Lowers `fewest` to the number of templates learnt from. */
static irb_status finish_fold(const learning *learn, int fold, size_t *fewest, irb_error *error) {
    irb_kriging *kriging = learn->kriging;
    size_t floats = irb_covariance_floats(&kriging->spectral);
    lesson all = {.sums = kriging->covariances + fold * floats};
    for (int class = 0; class < CLASSES; class ++) {
        const lesson *taught = &learn->lessons[class];
        if (class == fold || !taught->sums) continue;
        for (size_t i = 0; i < floats; i++) all.sums[i] += taught->sums[i];
        all.bits += taught->bits;
        all.templates += taught->templates;
    }
    if (2 * all.bits < (uint64_t)irb_shape_bits(kriging->spectral.shape))
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "kriging has too little to learn from: it never uses the eye that it "
                        "rebuilds, and the other eyes have under half a template of valid bits; "
                        "give --learn-from a gallery of other eyes from the same encoder");
    irb_covariance_finish(&kriging->spectral, all.bits, all.sums);
    *fewest = IRB_MIN(*fewest, all.templates);
    return IRB_OK;
}

static irb_status learn_all(learning *learn, const irb_run_options *run, size_t *fewest,
                            irb_error *error) {
    IRB_TRY(deal_folds(learn, error));
    IRB_TRY(irb_parallel_for(CLASSES, irb_thread_count(run), learn_class, learn, NULL, error));
    *fewest = SIZE_MAX;
    for (int fold = 0; fold < IRB_FOLDS; fold++)
        if (memchr(learn->kriging->fold, fold, learn->gallery->count))
            IRB_TRY(finish_fold(learn, fold, fewest, error));

    if (!both_have(learn, IRB_LABEL) && learn->teachers == learn->gallery)
        irb_note(&run->observer, "without labels, kriging takes each template for another eye");
    return IRB_OK;
}

static irb_status check_teachers(const irb_gallery *gallery, const irb_gallery *teachers,
                                 irb_error *error) {
    IRB_TRY(irb_templates_alike(gallery, teachers, "the --learn-from templates", error));
    if (gallery->trusted || teachers->trusted) return IRB_OK;
    const irb_label_list lists[] = {irb_labels_in("the gallery", gallery, IRB_LABEL),
                                    irb_labels_in("--learn-from", teachers, IRB_LABEL)};
    return irb_labels_check_spelling(lists, IRB_LENGTH(lists), error);
}

irb_status irb_kriging_learn(irb_ising_plan *plan, const irb_gallery *teachers,
                             const irb_run_options *run, irb_kriging **kriging, irb_error *error) {
    const irb_gallery *gallery = plan->gallery;
    if (teachers) IRB_TRY(check_teachers(gallery, teachers, error));
    irb_spectral_shape spectral = irb_spectral_shape_of(gallery->shape);
    size_t floats = IRB_FOLDS * irb_covariance_floats(&spectral);
    *kriging = calloc(1, sizeof **kriging + floats * sizeof(float) + gallery->count);
    if (!*kriging) return IRB_OUT_OF_MEMORY(error);
    (*kriging)->spectral = spectral;
    (*kriging)->fold = (uint8_t *)((*kriging)->covariances + floats);

    learning learn = {*kriging, gallery, .teachers = teachers ? teachers : gallery};
    if (!(learn.classes = malloc(learn.teachers->count))) return IRB_OUT_OF_MEMORY(error);
    irb_status status = learn_all(&learn, run, &plan->settings.learnt_from, error);
    for (int class = 0; class < CLASSES; class ++) free(learn.lessons[class].sums);
    free(learn.classes);
    return status;
}
