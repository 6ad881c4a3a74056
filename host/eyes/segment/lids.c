/* A lid may be brighter than the iris, darker, or just as bright with only a line along its margin.
 * So every parabola is scored in two ways: by how unlike iris the cells beyond it are, and by how
 * steadily the grey changes across it, in either direction. */
#include "eyes/segment/lids.h"

#include "eyes/segment/numbers.h"

enum {
    WIDTH = IRB_PATCH_WIDTH,
    HEIGHT = IRB_PATCH_HEIGHT,
    COLUMNS = WIDTH / 2 - 1, /* every other one is used */
    REACH = 3,               /* rows each way over which a slope is measured */
    RADIUS = IRB_PATCH_RADIUS,
    APEXES = 56, /* rows tried for the middle of a lid, from the patch's edge to past the centre */
    SLACK = 32,  /* rows before the patch and after it, which a parabola's ends may reach */
    ROWS = SLACK + HEIGHT + SLACK,
    SLOPES = 6, /* each way */
    BENDS = 9,
};
static const float slope_step = 0.05f, bend_step = 0.05f / RADIUS;
static const float step_worth = 18; /* of a full step of grey, in cells that are unlike iris */

/* By column, then by row from the lid's own edge of the patch. */
typedef struct evidence {
    float beyond[COLUMNS][ROWS];  /* the sum of unlikeness to iris over the rows before this one */
    float on_iris[COLUMNS][ROWS]; /* the change of grey across the row, over the iris */
    float on_sclera[COLUMNS][ROWS]; /* and beside it */
} evidence;

/* Negative for a cell like the iris, or like the pupil where that should be. */
static float unlikeness(const irb_patch *patch, int row, int column) {
    float depth = patch->depth[row][column], grey = patch->grey[row][column];
    float expected = patch->expected[row][column];
    float departure = (grey - expected) / (patch->spread + 0.015f);
    /* A lid's shadow darkens the iris beside it, so darkness is weaker evidence. */
    float darker = irb_clamp(-departure / 3 - 1, -0.4f, 0.3f);
    float brighter = irb_clamp(departure / 1.4f - 1, -0.4f, 1);
    float in_iris = departure < 0 ? darker : brighter;
    float in_pupil = grey < (patch->black + expected) / 2 ? -1.2f : 1.2f;
    /* Along either contour the grey is neither one thing nor the other. */
    bool telling = (depth < 0.93f) & (fabsf(depth) > 0.07f) & !isnan(grey);
    return !telling ? 0 : depth < 0 ? in_pupil : in_iris;
}

/* The change of grey down a cell, less most of what a steady slope such as a shadow's would give.
 */
static float step_at(const irb_patch *patch, int row, int column) {
    float step = 0;
    for (int x = column - 1; x <= column + 1; x++)
        step += patch->grey[row - 1][x] - patch->grey[row + 1][x] -
                0.8f * (patch->grey[row - REACH][x] - patch->grey[row + REACH][x]) / REACH;
    step /= fabsf(step) + 3 * (3 * patch->spread + 0.04f);
    return isnan(step) ? 0 : step;
}

/* Fills both, which start as zeros. */
static void gather(const irb_patch *patch, evidence *upper, evidence *lower) {
    float sums[COLUMNS] = {0};
    for (int row = REACH; row < HEIGHT - REACH; row++)
        for (int i = 0; i < COLUMNS; i++) {
            int column = 2 * i + 1, down = SLACK + row, up = SLACK + HEIGHT - 1 - row;
            float unlike = unlikeness(patch, row, column), depth = patch->depth[row][column];
            upper->beyond[i][down] = sums[i] + unlike / 2;
            sums[i] += unlike;
            float step = step_at(patch, row, column);
            if (depth < 0.95f && fabsf(depth) > 0.1f)
                upper->on_iris[i][down] = lower->on_iris[i][up] = step;
            if (depth > 1.08f) upper->on_sclera[i][down] = lower->on_sclera[i][up] = step;
        }
    for (int i = 0; i < COLUMNS; i++) {
        for (int row = SLACK + HEIGHT - REACH; row < ROWS; row++) upper->beyond[i][row] = sums[i];
        for (int row = 0; row < ROWS; row++)
            lower->beyond[i][row] = sums[i] - upper->beyond[i][ROWS - 1 - row];
    }
}

typedef struct parabola {
    float score;
    int apex, slope, bend; /* in rows and in steps */
} parabola;

/* Scores one shape at every height, and keeps the best so far. */
static void try_shape(const evidence *all, int slope, int bend, parabola *best) {
    float beyond[APEXES] = {0}, on_iris[APEXES] = {0}, on_sclera[2][APEXES] = {0};
    for (int column = 0; column < COLUMNS; column++) {
        float u = 2 * column + 1 - WIDTH / 2.0f;
        float drop = (slope * slope_step + bend * bend_step * u) * u;
        int first = (int)irb_clamp(SLACK + 0.5f + drop, 0, ROWS - APEXES);
        float *side = on_sclera[u < 0];
        for (int i = 0; i < APEXES; i++) {
            beyond[i] += all->beyond[column][first + i];
            on_iris[i] += all->on_iris[column][first + i];
            side[i] += all->on_sclera[column][first + i];
        }
    }
    for (int i = 0; i < APEXES; i++) {
        float edge = fabsf(on_iris[i]) + 0.8f * (fabsf(on_sclera[0][i]) + fabsf(on_sclera[1][i]));
        float score = beyond[i] + step_worth * edge;
        if (score > best->score) *best = (parabola){score, i, slope, bend};
    }
}

/* Tries every other shape, and then those next to the best. */
static irb_lid find_lid(const irb_patch *patch, const evidence *all, bool upper) {
    parabola best = {0};
    for (int slope = -SLOPES; slope <= SLOPES; slope += 2)
        for (int bend = 0; bend < BENDS; bend += 2) try_shape(all, slope, bend, &best);
    parabola rough = best;
    for (int slope = rough.slope - 1; slope <= rough.slope + 1; slope++)
        for (int bend = rough.bend - 1; bend <= rough.bend + 1; bend++)
            try_shape(all, slope, bend, &best);

    float inward = upper ? 1 : -1, row = upper ? best.apex : HEIGHT - 1 - best.apex;
    return (irb_lid){.x = patch->origin.x + patch->cell * WIDTH / 2,
                     .y = patch->origin.y + patch->cell * row,
                     .slope = inward * best.slope * slope_step,
                     .bend = inward * best.bend * bend_step / patch->cell};
}

irb_lids irb_lids_find(const irb_patch *patch) {
    g_autofree evidence *both = g_new0(evidence, 2);
    gather(patch, &both[0], &both[1]);
    return (irb_lids){find_lid(patch, &both[0], true), find_lid(patch, &both[1], false)};
}
