/* The paper's sampler, section II.1: one free site at a time, chosen at random. */
#include <math.h>
#include <string.h>

#include "base/util.h"
#include "reconstruct/draw.h"
#include "reconstruct/work.h"

enum { PROPOSALS_PER_POLL = 1 << 18 };

/* Sites are indices into the spins, which have a ring of zeros on each side as the open edge. */
typedef struct free_site {
    int self, left, right;
    uint32_t votes;
} free_site;

typedef struct chain {
    free_site *sites;
    int8_t *spins;
    int count, angles;
    irb_random_state random;
    /* By the sums of a site's vertical and horizontal bonds, each plus 2; out of 2^32. */
    uint64_t thresholds[5][5];
} chain;

static chain start_chain(const irb_ising_plan *plan, irb_lattice lattice, void *scratch) {
    const irb_ising_settings *settings = &plan->settings;
    int rings = settings->shape.rings, angles = settings->shape.angles;
    chain made = {
        .sites = scratch,
        .spins = (int8_t *)scratch + plan->sites * sizeof(free_site),
        .angles = angles,
        .random.stream = irb_ising_stream(plan, lattice.item, lattice.plane, IRB_STREAM_PROPOSALS),
    };
    double jh = angles > 1 ? settings->jh : 0; /* a bond from a site to itself never breaks */
    for (int v = -2; v <= 2; v++)
        for (int h = -2; h <= 2; h++)
            made.thresholds[v + 2][h + 2] =
                llround(0x1p32 * fmin(1, exp(-2 * (settings->jv * v + jh * h))));

    memset(made.spins, 0, plan->sites + 2 * angles);
    for (int ring = 0, first = angles; ring < rings; ring++, first += angles) {
        size_t row = ring * plan->gallery->row_bytes;
        for (int angle = 0; angle < angles; angle++) {
            made.spins[first + angle] = irb_row_bit(lattice.start + row, angle) ? 1 : -1;
            if (irb_row_bit(lattice.seeds + row, angle)) continue;
            made.sites[made.count++] = (free_site){.self = first + angle,
                                                   .left = first + (angle + angles - 1) % angles,
                                                   .right = first + (angle + 1) % angles};
        }
    }
    return made;
}

static void propose(chain *state, int proposals) {
    int8_t *restrict spins = state->spins;
    const free_site *sites = state->sites;
    irb_random_state random = state->random;
    int angles = state->angles, count = state->count;
    for (int i = 0; i < proposals; i++) {
        free_site site = sites[irb_random_below(&random, count)];
        int spin = (int)spins[site.self];
        int v = spin * (spins[site.self - angles] + spins[site.self + angles]);
        int h = spin * (spins[site.left] + spins[site.right]);
        bool accepted = irb_random_next(&random) < state->thresholds[v + 2][h + 2];
        spins[site.self] = (int8_t)(spin * (1 - 2 * accepted));
    }
    state->random = random;
}

/* Returns false if the work was stopped. */
static bool collect_votes(irb_ising_work *work, chain *state) {
    const irb_ising_settings *settings = &work->plan->settings;
    int64_t unpolled = 0;
    for (int snapshot = 0; snapshot < settings->snapshots; snapshot++) {
        for (int left = settings->interval; left > 0; left -= PROPOSALS_PER_POLL) {
            propose(state, IRB_MIN(left, PROPOSALS_PER_POLL));
            unpolled += (int64_t)left + state->count;
            if (unpolled < PROPOSALS_PER_POLL) continue;
            if (!irb_ising_advance(work, 0)) return false;
            unpolled = 0;
        }
        for (int i = 0; i < state->count; i++)
            state->sites[i].votes += state->spins[state->sites[i].self] > 0;
    }
    return true;
}

static void store(const irb_ising_plan *plan, const chain *state, irb_lattice lattice) {
    uint32_t snapshots = plan->settings.snapshots;
    const free_site *next_free = state->sites;
    memset(lattice.code, 0, plan->plane_bytes);
    for (size_t row = 0; row < plan->plane_bytes; row += plan->gallery->row_bytes)
        for (int angle = 0; angle < state->angles; angle++) {
            uint32_t votes = irb_row_bit(lattice.seeds + row, angle)
                                 ? irb_row_bit(lattice.start + row, angle) * snapshots
                                 : next_free++->votes;
            irb_row_set(lattice.code + row, angle, 2 * votes >= snapshots);
            if (lattice.probability) *lattice.probability++ = (float)((double)votes / snapshots);
        }
}

static void sample(irb_ising_work *work, const void *context, size_t task, void *scratch) {
    (void)context;
    irb_lattice lattice = irb_ising_lattice(work, task);
    chain state = start_chain(work->plan, lattice, scratch);
    if (state.count > 0 && !collect_votes(work, &state)) return;
    store(work->plan, &state, lattice);
    irb_ising_advance(work, 1);
}

irb_status irb_ising_random_site(irb_ising_work *work, irb_error *error) {
    size_t sites = work->plan->sites, edges = 2 * (size_t)work->plan->settings.shape.angles;
    return irb_ising_spread(work, sample, NULL, work->lattices,
                            sites * sizeof(free_site) + sites + edges, error);
}
