/* Scoring a tile that has searches.
 *
 * A search is open until it has met `top` pairs: its cutoff then lets every pair through. A launch
 * reads the cutoffs once, so an open search would have its whole row of a large tile returned. The
 * tile is therefore scored in stages that double in size. After each, the kernels of match/sift.h
 * lower the cutoffs and take back the pairs that are no longer wanted.
 *
 * A search for the top 10 that meets 100,000 templates has about 10 pairs set aside in each of 14
 * stages, and the host sees only the best 10. */
#include "backends/opencl/match/scorer.h"

enum { LEAST_STAGE_PAIRS = 16384 }; /* sifting so many costs about as much as another stage */

static irb_status launch(irb_cl_scorer *s, int kernel, size_t pairs, irb_error *error) {
    const irb_cl_argument arguments[] = {IRB_CL_VALUE(s->sifting),
                                         IRB_CL_BUFFER(s->a_tags.buffer),
                                         IRB_CL_BUFFER(s->b_tags.buffer),
                                         IRB_CL_BUFFER(s->a_cutoffs.buffer),
                                         IRB_CL_BUFFER(s->b_cutoffs.buffer),
                                         IRB_CL_BUFFER(s->lists.buffer),
                                         IRB_CL_BUFFER(s->device_bins.buffer),
                                         IRB_CL_BUFFER(s->returned.buffer),
                                         IRB_CL_BUFFER(s->kept.buffer)};
    return irb_cl_launch(&s->queue, s->kernels[kernel], arguments, IRB_LENGTH(arguments), pairs, 0,
                         error);
}

static irb_status score_stage(irb_cl_scorer *s, const irb_tile *stage, irb_error *error) {
    irb_cl_sifting *sifting = &s->sifting;
    IRB_TRY(irb_cl_queue_pairs(s, stage, error));
    IRB_TRY(irb_cl_read_counts(s, false, &sifting->returned, error));
    if (sifting->returned <= sifting->sifted) return IRB_OK;

    IRB_TRY(irb_cl_reserve(&s->queue, &s->kept, s->returned.bytes, error));
    IRB_TRY(launch(s, IRB_CL_LOWER, sifting->returned - sifting->sifted, error));
    IRB_TRY(launch(s, IRB_CL_SIFT, sifting->returned, error));
    irb_cl_scratch emptied = s->returned;
    s->returned = s->kept;
    s->kept = emptied;
    return irb_cl_read_counts(s, false, &sifting->sifted, error);
}

/* How many more templates some searches meet in a stage, when they have met `done` in this tile. */
static size_t reach(const irb_cl_scorer *s, size_t searches, size_t done) {
    size_t least = LEAST_STAGE_PAIRS / IRB_MAX(searches, 1);
    return IRB_MAX(IRB_MAX(done, (size_t)s->tile->top), least);
}

/* Scores a band of rows whose searches are open. They take over the first lists. */
static irb_status score_by_columns(irb_cl_scorer *s, irb_tile band, irb_error *error) {
    s->sifting.band_begin = (int)band.a_begin;
    IRB_TRY(irb_cl_zero(&s->queue, &s->lists, sizeof(int) * s->sifting.band_lists * s->tile->top,
                        error));
    for (irb_tile stage = band; stage.b_begin < band.b_end; stage.b_begin = stage.b_end) {
        size_t width = reach(s, band.a_end - band.a_begin, stage.b_begin - band.b_begin);
        stage.b_end = IRB_MIN(stage.b_begin + width, band.b_end);
        IRB_TRY(score_stage(s, &stage, error));
    }
    return IRB_OK;
}

/* Whether many of the IRB_TILE_HEIGHT searches from row `first` are open. A row that is also a
 * column is not counted, as it meets the rows above it first. */
static bool are_open(const irb_tile *tile, size_t first) {
    size_t open = 0, end = IRB_MIN(first + IRB_TILE_HEIGHT, tile->a_end);
    for (size_t a = first; a < end && !(tile->b_cutoffs && a >= tile->b_begin); a++)
        open += tile->a_cutoffs[a] >= IRB_CUTOFF_ALL;
    return 8 * open > end - first;
}

/* A stage's rows are all open or all not. If the columns are searches too, it is no taller than
 * those before it together. */
static irb_status score_by_rows(irb_cl_scorer *s, irb_error *error) {
    const irb_tile *tile = s->tile;
    for (irb_tile stage = *tile; stage.a_begin < tile->a_end; stage.a_begin = stage.a_end) {
        bool open = are_open(tile, stage.a_begin);
        size_t height = tile->a_end - stage.a_begin, done = stage.a_begin - tile->a_begin,
               alike = 0;
        if (tile->b_cutoffs) height = IRB_MIN(height, reach(s, tile->b_end - tile->b_begin, done));
        if (open) height = IRB_MIN(height, (size_t)s->sifting.band_lists);
        while (alike < height && are_open(tile, stage.a_begin + alike) == open)
            alike += IRB_TILE_HEIGHT;
        stage.a_end = stage.a_begin + IRB_MIN(alike, height);
        IRB_TRY(open ? score_by_columns(s, stage, error) : score_stage(s, &stage, error));
    }
    return IRB_OK;
}

irb_status irb_cl_score_in_stages(irb_cl_scorer *s, irb_error *error) {
    const irb_tile *tile = s->tile;
    const irb_query *query = s->panels->query;
    size_t height = tile->a_end - tile->a_begin, width = tile->b_end - tile->b_begin;
    /* A band's stage sets aside about `top` pairs for each row, and must leave room for others. */
    size_t band = IRB_MIN(height, IRB_MOST_RETURNED / 8 / (size_t)tile->top);
    size_t column_lists = tile->b_cutoffs ? width : 0;
    s->sifting = (irb_cl_sifting){.top = tile->top,
                                  .a_begin = (int)tile->a_begin,
                                  .height = (int)height,
                                  .b_begin = (int)tile->b_begin,
                                  .band_begin = (int)tile->a_begin,
                                  .band_lists = (int)band,
                                  .column_lists = (int)column_lists,
                                  .comparator_count = query->rules.comparator_count};
    memcpy(s->sifting.cutoff, tile->cutoff, sizeof tile->cutoff);
    IRB_TRY(irb_cl_write(&s->queue, &s->a_tags, height * sizeof(irb_tags),
                         query->a.tags + tile->a_begin, error));
    IRB_TRY(irb_cl_write(&s->queue, &s->b_tags, width * sizeof(irb_tags),
                         query->b.tags + tile->b_begin, error));
    IRB_TRY(
        irb_cl_zero(&s->queue, &s->lists, sizeof(int) * (band + column_lists) * tile->top, error));
    IRB_TRY(score_by_rows(s, error));
    if (!tile->b_cutoffs) return IRB_OK;
    return irb_cl_read(&s->queue, s->b_cutoffs.buffer, 0, width * sizeof(int),
                       (int *)tile->b_cutoffs + tile->b_begin, error);
}
