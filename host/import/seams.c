/* Finds rows that are several rings side by side, as numpy.hstack makes of a template's planes.
 *
 * A ring is a circle, so the run at its end goes on at its own start. Where two rings were joined,
 * that run breaks off at the seam between them. Each way of cutting the rows into equal pieces is
 * tried for those two signs. */
#include <math.h>

#include "base/error.h"
#include "base/util.h"
#include "import/bit_checks.h"

enum { SAMPLED_ROWS = 1024, MOST_PIECES = 32, SHORTEST_PIECE = 16, DEVIATIONS = 5 };

/* Some of a gallery's rows, as pieces of one length. */
typedef struct sample {
    const irb_gallery *gallery;
    size_t templates;
    int length;
    double agreement; /* of neighbouring bits */
} sample;

/* What is counted over the last bits of the pieces. */
typedef enum sign {
    CLOSED, /* those like their own piece's first bit, less those like the next piece's */
    BROKEN, /* those unlike the next piece's, less the usual number for neighbours */
} sign;

typedef struct seams {
    double valid, count;
} seams;

/* The first piece of each row starts at angle `start`. A break at the row's own end is not counted,
 * since one ring that does not close has it too. */
static seams count_seams(sample rows, sign which, int start) {
    const irb_gallery *gallery = rows.gallery;
    int angles = gallery->shape.angles, end = which == BROKEN ? angles - rows.length : angles;
    seams found = {0};
    for (size_t i = 0; i < rows.templates; i++) {
        const uint8_t *code = irb_gallery_code(gallery, i * gallery->count / rows.templates);
        const uint8_t *mask = irb_gallery_mask(gallery, i * gallery->count / rows.templates);
        for (int row = 0; row < irb_shape_rows(gallery->shape); row++) {
            for (int first = start; first < end; first += rows.length) {
                int next = (first + rows.length) % angles, last = next ? next - 1 : angles - 1;
                if (!(irb_row_bit(mask, first) & irb_row_bit(mask, last) & irb_row_bit(mask, next)))
                    continue;
                int runs_on = irb_row_bit(code, last) == irb_row_bit(code, next);
                int closes = irb_row_bit(code, last) == irb_row_bit(code, first);
                found.valid++;
                found.count += (which == CLOSED ? closes : rows.agreement) - runs_on;
            }
            code += gallery->row_bytes;
            mask += gallery->row_bytes;
        }
    }
    return found;
}

/* Whether all the pieces of each row have one mask, and some of those hide only a part. */
static bool masks_repeat(sample rows) {
    const irb_gallery *gallery = rows.gallery;
    bool vary = false;
    for (size_t i = 0; i < rows.templates; i++) {
        const uint8_t *mask = irb_gallery_mask(gallery, i * gallery->count / rows.templates);
        for (int row = 0; row < irb_shape_rows(gallery->shape); row++, mask += gallery->row_bytes)
            for (int angle = rows.length; angle < gallery->shape.angles; angle++) {
                if (irb_row_bit(mask, angle) != irb_row_bit(mask, angle - rows.length))
                    return false;
                vary |= irb_row_bit(mask, angle) != irb_row_bit(mask, 0);
            }
    }
    return vary;
}

/* The variance of one seam's count, were seams independent. A run goes on as often as neighbours
 * agree, and a piece closes by chance half the time, which adds a fair coin's 0.25. */
static double least_variance(sample rows, sign which) {
    return rows.agreement * (1 - rows.agreement) + (which == CLOSED ? 0.25 : 0);
}

/* Whether a sign has at least `share` of the count that unrelated rings would give, and is far
 * above its counts for pieces that start elsewhere. Their spread is what chance gives in this
 * gallery, however alike its rings and templates are. But they share their runs, so in a few rows
 * that spread may come out too small, and it is not believed below that of independent seams. */
static bool shows(sample rows, sign which, double share) {
    seams found = count_seams(rows, which, 0);
    if (found.count <= share * (rows.agreement - 0.5) * found.valid) return false;
    double valid = 0, sum = 0, squares = 0;
    for (int start = 1; start < rows.length; start++) {
        seams elsewhere = count_seams(rows, which, start);
        valid += elsewhere.valid;
        sum += elsewhere.count;
        squares += elsewhere.count * elsewhere.count / fmax(elsewhere.valid, 1);
    }
    double rate = sum / valid, variance = (squares - sum * rate) / (rows.length - 1); /* a seam */
    variance = fmax(variance, least_variance(rows, which));
    return found.count - rate * found.valid > DEVIATIONS * sqrt(variance * found.valid);
}

/* Not every encoder closes its rings, but planes mostly share a mask. */
static bool is_joined(sample rows) {
    return shows(rows, CLOSED, 0.4) || (masks_repeat(rows) && shows(rows, BROKEN, 0.6));
}

static irb_status refuse(irb_shape shape, int pieces, irb_error *error) {
    int length = shape.angles / pieces;
    g_autofree char *as_planes =
        shape.planes > 1 ? g_strdup("put all the planes on one axis")
                         : g_strdup_printf("say --shape %dx%dx%d --axes rings,planes,angles",
                                           pieces, shape.rings, length);
    return IRB_FAIL(error, IRB_ERROR_INPUT,
                    "each of its rows of %d bits seems to be %d of %d side by side. If those are "
                    "planes, %s; if rings, say --shape %dx%dx%d. " IRB_IF_RIGHT,
                    shape.angles, pieces, length, as_planes, shape.planes, shape.rings * pieces,
                    length);
}

irb_status irb_gallery_check_seams(const irb_gallery *gallery, double agreement, irb_error *error) {
    if (!(agreement > 0.6)) return IRB_OK; /* there are no runs to break */
    int angles = gallery->shape.angles;
    size_t templates =
        IRB_MIN(gallery->count, irb_divide_up(SAMPLED_ROWS, irb_shape_rows(gallery->shape)));
    for (int pieces = IRB_MIN(MOST_PIECES, angles / SHORTEST_PIECE); pieces > 1; pieces--)
        if (angles % pieces == 0 &&
            is_joined((sample){gallery, templates, angles / pieces, agreement}))
            return refuse(gallery->shape, pieces, error);
    return IRB_OK;
}
