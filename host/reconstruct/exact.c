/* Exact marginals by transfer matrix.
 *
 * A column is one angle of every ring, and its states are the values of its free sites. Fixing the
 * state of one column cuts the circle into a chain, which the forward-backward algorithm solves;
 * the marginals are the mean over that column's states, weighted by each chain's total. The cut is
 * made where the states are fewest, and several are solved at once, as the lanes of a message. */
#include <math.h>
#include <string.h>

#include "base/util.h"
#include "reconstruct/work.h"

enum { MAX_LANES = 4, STORED_BYTES = 16 << 20 };

/* A bit for each ring. */
typedef struct column {
    unsigned free, seeds; /* the free sites, and the seeds that are 1 */
} column;

/* Messages are [state][lane], where bit i of a state is the column's i-th free site. Only the
 * forward messages of one block of columns are kept, and the first of every other block. */
typedef struct solver {
    int rings, angles, block, blocks;
    size_t message_size; /* the most doubles in one */
    double bond[2];      /* the weight of a horizontal bond between like and unlike sites */
    double *vertical;    /* [2^rings]: the weight of a whole column's own bonds */

    /* For one lattice. Columns are counted from the cut. */
    column *columns;
    int cut, lanes;
    double *forward, *checkpoints, *backward, *spare[2];
    double *ones;           /* [angles][rings]: the weight of each free site being 1 */
    double total, log_unit; /* the weight of everything; both are in units of e^log_unit */
} solver;

static size_t state_count(column of) {
    return (size_t)1 << __builtin_popcount(of.free);
}

/* Replaces one ring's old site by its new one: [high][old][low] becomes [high][new][low]. A seed
 * has one value, so it takes up no dimension. */
static void cross_bond(const solver *s, const double *restrict in, double *restrict out,
                       size_t high, size_t low, column from, column to, int ring) {
    bool was_free = from.free >> ring & 1, is_free = to.free >> ring & 1;
    int unlike = (from.seeds ^ to.seeds) >> ring & 1;
    double same = s->bond[unlike], other = s->bond[!unlike];
    for (size_t h = 0; h < high; h++, in += low << was_free, out += low << is_free) {
        if (was_free && is_free)
            for (size_t i = 0; i < low; i++) {
                out[i] = same * in[i] + other * in[low + i];
                out[low + i] = other * in[i] + same * in[low + i];
            }
        else if (was_free)
            for (size_t i = 0; i < low; i++) out[i] = same * in[i] + other * in[low + i];
        else
            for (size_t i = 0; i < low; i++) out[i] = same * in[i], out[low + i] = other * in[i];
    }
}

/* Carries a message over the horizontal bonds between two columns, a ring at a time. A bond between
 * two seeds weighs the same in every state, and is left out. */
static void cross(const solver *s, const double *in, column from, column to, double *out) {
    size_t high = state_count(from), low = s->lanes;
    for (int ring = 0, turn = 0; ring < s->rings; ring++) {
        if (!((from.free | to.free) >> ring & 1)) continue;
        high >>= from.free >> ring & 1;
        cross_bond(s, in, s->spare[turn], high, low, from, to, ring);
        low <<= to.free >> ring & 1;
        in = s->spare[turn];
        turn = !turn;
    }
    memmove(out, in, low * sizeof *out);
}

/* Weighs a message by the column's own bonds and scales it to sum to 1. Returns the old sum. */
static double weigh(const solver *s, double *message, column of) {
    size_t size = state_count(of) * s->lanes;
    double sum = 0;
    unsigned ones = 0;
    for (size_t i = 0; i < size; i += s->lanes, ones = (ones - of.free) & of.free) {
        double weight = s->vertical[ones | of.seeds], state_sum = 0;
        for (int lane = 0; lane < s->lanes; lane++) state_sum += message[i + lane] *= weight;
        sum += state_sum;
    }
    double scale = 1 / sum;
    for (size_t i = 0; i < size; i++) message[i] *= scale;
    return sum;
}

/* The message at the cut whose lanes are certain of states first, first + 1... */
static void pin(const solver *s, size_t first, double *message) {
    memset(message, 0, state_count(s->columns[0]) * s->lanes * sizeof *message);
    for (int lane = 0; lane < s->lanes; lane++) message[(first + lane) * s->lanes + lane] = 1;
}

static double *forward_at(const solver *s, int angle) {
    if (angle % s->block == 0) return s->checkpoints + angle / s->block * s->message_size;
    return s->forward + angle % s->block * s->message_size;
}

/* Makes the forward messages of columns [begin, end), and returns the log of their scales. */
static double run_forward(const solver *s, int begin, int end) {
    double log_scale = 0;
    for (int angle = begin; angle < end; angle++) {
        double *message = forward_at(s, angle);
        cross(s, forward_at(s, angle - 1), s->columns[angle - 1], s->columns[angle], message);
        log_scale += log(weigh(s, message, s->columns[angle]));
    }
    return log_scale;
}

/* From a column's two messages, adds to the weight of each free site being 1, and returns the
 * weight of all states. Folding the states in half sums out one site after another. */
static double marginalise(const solver *s, int angle, double ones[IRB_ISING_EXACT_RINGS]) {
    column of = s->columns[angle];
    const double *forward = forward_at(s, angle);
    double *joint = s->spare[0];
    size_t states = state_count(of);
    for (size_t state = 0, i = 0; state < states; state++) {
        joint[state] = 0;
        for (int lane = 0; lane < s->lanes; lane++, i++)
            joint[state] += forward[i] * s->backward[i];
    }
    for (int ring = s->rings - 1; ring >= 0; ring--) {
        if (!(of.free >> ring & 1)) continue;
        states /= 2;
        for (size_t state = 0; state < states; state++) {
            ones[ring] += joint[states + state];
            joint[state] += joint[states + state];
        }
    }
    return joint[0];
}

/* Adds e^log_weight to the total, and returns it in the total's unit. */
static double add_weight(solver *s, double log_weight) {
    if (log_weight > s->log_unit) {
        double shrink = exp(s->log_unit - log_weight);
        for (int i = 0; i < s->angles * s->rings; i++) s->ones[i] *= shrink;
        s->total *= shrink;
        s->log_unit = log_weight;
    }
    double weight = exp(log_weight - s->log_unit);
    s->total += weight;
    return weight;
}

/* Solves the chains whose cut has states first, first + 1..., one in each lane. */
static void solve_chains(solver *s, size_t first) {
    pin(s, first, forward_at(s, 0));
    double log_weight = log(weigh(s, forward_at(s, 0), s->columns[0]));
    log_weight += run_forward(s, 1, s->angles);

    double weight = 0;
    pin(s, first, s->backward);
    for (int angle = s->angles - 1; angle >= 0; angle--) {
        bool is_last = angle == s->angles - 1;
        if (!is_last && (angle + 1) % s->block == 0)
            run_forward(s, angle + 2 - s->block, angle + 1);
        cross(s, s->backward, s->columns[is_last ? 0 : angle + 1], s->columns[angle], s->backward);
        double ones[IRB_ISING_EXACT_RINGS] = {0}, all = marginalise(s, angle, ones);
        if (is_last) weight = add_weight(s, log_weight + log(all));
        for (int ring = 0; ring < s->rings; ring++)
            s->ones[angle * s->rings + ring] += weight * (ones[ring] / all);
        weigh(s, s->backward, s->columns[angle]);
    }
}

static column read_column(const irb_ising_plan *plan, irb_lattice lattice, int angle) {
    column made = {0};
    for (int ring = 0; ring < plan->settings.shape.rings; ring++) {
        size_t row = ring * plan->gallery->row_bytes;
        unsigned is_seed = irb_row_bit(lattice.seeds + row, angle);
        made.free |= !is_seed << ring;
        made.seeds |= (is_seed & irb_row_bit(lattice.start + row, angle)) << ring;
    }
    return made;
}

static void cut_circle(solver *s, const irb_ising_plan *plan, irb_lattice lattice) {
    size_t fewest = SIZE_MAX;
    for (int angle = 0; angle < s->angles; angle++) {
        size_t states = state_count(read_column(plan, lattice, angle));
        if (states < fewest) fewest = states, s->cut = angle;
    }
    s->lanes = (int)IRB_MIN(fewest, MAX_LANES);
    for (int angle = 0; angle < s->angles; angle++)
        s->columns[angle] = read_column(plan, lattice, (s->cut + angle) % s->angles);
}

/* The bit follows the probability as it is written, so rounding noise cannot break a tie. */
static void store(const solver *s, const irb_ising_plan *plan, irb_lattice lattice) {
    memset(lattice.code, 0, plan->plane_bytes);
    for (int ring = 0; ring < s->rings; ring++)
        for (int angle = 0; angle < s->angles; angle++) {
            int from_cut = (angle + s->angles - s->cut) % s->angles;
            bool seeded_one = s->columns[from_cut].seeds >> ring & 1;
            float share = seeded_one ? 1 : (float)(s->ones[from_cut * s->rings + ring] / s->total);
            irb_row_set(lattice.code + ring * plan->gallery->row_bytes, angle, share >= 0.5f);
            if (lattice.probability) lattice.probability[ring * s->angles + angle] = share;
        }
}

static size_t scratch_doubles(const solver *s) {
    return (s->block + s->blocks + 3) * s->message_size + (size_t)s->angles * s->rings;
}

static void solve(irb_ising_work *work, const void *context, size_t task, void *scratch) {
    solver s = *(const solver *)context;
    s.forward = scratch;
    s.checkpoints = s.forward + s.block * s.message_size;
    s.backward = s.checkpoints + s.blocks * s.message_size;
    s.spare[0] = s.backward + s.message_size;
    s.spare[1] = s.spare[0] + s.message_size;
    s.ones = s.spare[1] + s.message_size;
    s.columns = (column *)(s.forward + scratch_doubles(&s));
    memset(s.ones, 0, work->plan->sites * sizeof *s.ones);

    irb_lattice lattice = irb_ising_lattice(work, task);
    cut_circle(&s, work->plan, lattice);
    size_t cut_states = state_count(s.columns[0]);
    if (cut_states == (size_t)1 << s.rings) {
        /* No seeds, as in a wholly masked plane: the costliest case, and even odds by symmetry. */
        for (int i = 0; i < work->plan->sites; i++) s.ones[i] = 0.5;
        s.total = 1;
        cut_states = 0;
    }
    for (size_t first = 0; first < cut_states; first += s.lanes) {
        if (!irb_ising_advance(work, 0)) return;
        solve_chains(&s, first);
    }
    store(&s, work->plan, lattice);
    irb_ising_advance(work, 1);
}

irb_status irb_ising_exact(irb_ising_work *work, irb_error *error) {
    const irb_ising_settings *settings = &work->plan->settings;
    int rings = settings->shape.rings, angles = settings->shape.angles;
    double vertical[1 << IRB_ISING_EXACT_RINGS];
    solver s = {.rings = rings,
                .angles = angles,
                .message_size = (size_t)MAX_LANES << rings,
                .bond = {exp(settings->jh), exp(-settings->jh)},
                .vertical = vertical,
                .log_unit = -INFINITY};
    int affordable = (int)(STORED_BYTES / sizeof(double) / s.message_size);
    s.block = IRB_MIN(angles, IRB_MAX(affordable, (int)sqrt(angles)));
    s.blocks = (int)irb_divide_up(angles, s.block);

    /* The limits on rings and couplings keep every weight that matters within a double's range. */
    for (unsigned state = 0; state < 1u << rings; state++) {
        int unlike = __builtin_popcount((state ^ state >> 1) & ((1u << (rings - 1)) - 1));
        vertical[state] = exp(settings->jv * (rings - 1 - 2 * unlike));
    }
    size_t bytes = scratch_doubles(&s) * sizeof(double) + angles * sizeof(column);
    return irb_ising_spread(work, solve, &s, work->lattices, bytes, error);
}
