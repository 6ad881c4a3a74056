/* A lid may be brighter than the iris, darker, or just as bright with only a line along its margin.
 * So every parabola is scored in two ways: by how unlike iris the cells beyond it are, and by how
 * steadily the grey changes across it, in either direction. */
#include "eyes/segment/lids.h"

#include "eyes/segment/numbers.h"

enum {
    WIDTH = IRB_PATCH_WIDTH,
    HEIGHT = IRB_PATCH_HEIGHT,
    RADIUS = IRB_PATCH_RADIUS,
    APEXES = 56, /* rows tried for the middle of a lid, from the patch's edge to past the centre */
    SLACK = 32,  /* rows before the patch and after it, which a parabola's ends may reach */
    ROWS = SLACK + HEIGHT + SLACK,
    SLOPES = 6, /* each way */
    BENDS = 9,
};
static const float slope_step = 0.05f, bend_step = 0.05f / RADIUS;

/* By column, then by row from the lid's own edge of the patch. */
typedef struct evidence {
    float beyond[WIDTH][ROWS];    /* the sum of unlikeness to iris over the rows before this one */
    float on_iris[WIDTH][ROWS];   /* the change of grey across the row, over the iris */
    float on_sclera[WIDTH][ROWS]; /* and beside it */
} evidence;

/* From -1 for a cell like the iris, or like the pupil where that should be, to 1. */
static float unlikeness(const irb_patch *patch, int row, int column) {
    float depth = patch->depth[row][column], grey = patch->grey[row][column];
    float expected = patch->expected[row][column];
    if (depth > 0.93f || fabsf(depth) < 0.07f || isnan(grey)) return 0;
    if (depth < 0) return grey < (patch->black + expected) / 2 ? -0.5f : 0.5f;
    float departure = (grey - expected) / (patch->spread + 0.015f);
    /* A lid's shadow darkens the iris beside it, so darkness is weaker evidence. */
    if (departure < 0) return irb_clamp(-departure / 3 - 1, -0.6f, 0.6f);
    return irb_clamp(departure / 1.8f - 1, -0.6f, 1);
}

static void gather(const irb_patch *patch, bool upper, evidence *all) {
    float scale = 2 * patch->spread + 0.04f;
    for (int column = 1; column < WIDTH - 1; column++) {
        float sum = 0;
        for (int i = 1; i < HEIGHT - 1; i++) {
            int row = upper ? i : HEIGHT - 1 - i;
            float unlike = unlikeness(patch, row, column), depth = patch->depth[row][column];
            all->beyond[column][SLACK + i] = sum + unlike / 2;
            sum += unlike;

            const float *above = &patch->grey[row - 1][column],
                        *below = &patch->grey[row + 1][column];
            float change = (above[-1] + above[0] + above[1] - below[-1] - below[0] - below[1]) / 3;
            if (isnan(change)) continue;
            change /= fabsf(change) + scale;
            if (depth > 0.1f && depth < 0.95f) all->on_iris[column][SLACK + i] = change;
            if (depth > 1.08f) all->on_sclera[column][SLACK + i] = change;
        }
        for (int i = HEIGHT - 1; i < HEIGHT + SLACK; i++) all->beyond[column][SLACK + i] = sum;
    }
}

typedef struct parabola {
    float score, apex, slope, bend;
} parabola;

/* Scores one shape at every height, and keeps the best so far. */
static void try_shape(const evidence *all, float slope, float bend, parabola *best) {
    float beyond[APEXES] = {0}, on_iris[APEXES] = {0}, on_sclera[2][APEXES] = {0};
    for (int column = 1; column < WIDTH - 1; column += 2) {
        float u = column - WIDTH / 2.0f;
        int first = (int)irb_clamp(SLACK + 0.5f + (slope + bend * u) * u, 0, ROWS - APEXES);
        float *side = on_sclera[u < 0];
        for (int i = 0; i < APEXES; i++) {
            beyond[i] += all->beyond[column][first + i];
            on_iris[i] += all->on_iris[column][first + i];
            side[i] += all->on_sclera[column][first + i];
        }
    }
    for (int i = 0; i < APEXES; i++) {
        float edge = fabsf(on_iris[i]) + 0.6f * (fabsf(on_sclera[0][i]) + fabsf(on_sclera[1][i]));
        float score = beyond[i] + 10 * edge;
        if (score > best->score) *best = (parabola){score, i, slope, bend};
    }
}

static irb_lid find_lid(const irb_patch *patch, bool upper) {
    g_autofree evidence *all = g_new0(evidence, 1);
    gather(patch, upper, all);
    parabola best = {0};
    for (int slope = -SLOPES; slope <= SLOPES; slope++)
        for (int bend = 0; bend < BENDS; bend++)
            try_shape(all, slope * slope_step, bend * bend_step, &best);

    float inward = upper ? 1 : -1, row = upper ? best.apex : HEIGHT - 1 - best.apex;
    return (irb_lid){.x = patch->origin.x + patch->cell * WIDTH / 2,
                     .y = patch->origin.y + patch->cell * row,
                     .slope = inward * best.slope,
                     .bend = inward * best.bend / patch->cell};
}

irb_lids irb_lids_find(const irb_patch *patch) {
    return (irb_lids){find_lid(patch, true), find_lid(patch, false)};
}
