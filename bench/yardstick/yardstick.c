/* The plain loops that speed is measured against, on one thread. bench/speed.py builds this with
 * -O3 -march=native. Each prints its best rate over several short trials.
 *
 *   yardstick popcount BITS SHIFTS   pairs/s of counting every bit at every shift
 *   yardstick metropolis             proposals/s of random-site Metropolis on 8 x 128
 *   yardstick instructions           what the first of these counts with
 *
 * The counting has its operands in cache and already turned, and keeps nothing. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_WORDS = 1 << 14, TEMPLATES = 8, TURNS = 8, RINGS = 8, ANGLES = 128 };

static volatile uint64_t kept; /* so that the work cannot be optimised away */

static uint64_t draw(uint64_t *state) {
    unsigned __int128 wide = (unsigned __int128)(*state += 0xa0761d6478bd642fu);
    wide *= *state ^ 0xe7037ed1a0b428dbu;
    return (uint64_t)(wide >> 64) ^ (uint64_t)wide;
}

/* One word of TEMPLATES templates, and of a probe at TURNS shifts. */
typedef struct {
    _Alignas(64) uint64_t code[TEMPLATES];
    uint64_t mask[TEMPLATES], probe_code[TURNS], probe_mask[TURNS];
} word_operands;

static word_operands operands[MAX_WORDS];

#ifdef __AVX512VPOPCNTDQ__
#include <immintrin.h>

static const char instructions[] = "AVX-512 VPOPCNTDQ";

static uint64_t count_block(int words) {
    enum { A_XOR_B_AND_C = 0x28 };
    __m512i differing[TURNS] = {0}, valid[TURNS] = {0}, sum = {0};
    for (const word_operands *w = operands; w < operands + words; w++) {
        __m512i code = _mm512_load_si512(w->code), mask = _mm512_load_si512(w->mask);
#pragma GCC unroll 8
        for (int turn = 0; turn < TURNS; turn++) {
            __m512i both = mask & _mm512_set1_epi64(w->probe_mask[turn]);
            __m512i probe = _mm512_set1_epi64(w->probe_code[turn]);
            differing[turn] +=
                _mm512_popcnt_epi64(_mm512_ternarylogic_epi64(probe, code, both, A_XOR_B_AND_C));
            valid[turn] += _mm512_popcnt_epi64(both);
        }
    }
#pragma GCC unroll 8
    for (int turn = 0; turn < TURNS; turn++) sum += differing[turn] ^ valid[turn];
    return _mm512_reduce_add_epi64(sum);
}
#else
static const char instructions[] = "64-bit population count";

static uint64_t count_block(int words) {
    uint64_t differing = 0, valid = 0;
    for (const word_operands *w = operands; w < operands + words; w++)
        for (int turn = 0; turn < TURNS; turn++)
            for (int t = 0; t < TEMPLATES; t++) {
                uint64_t both = w->mask[t] & w->probe_mask[turn];
                differing += __builtin_popcountll((w->code[t] ^ w->probe_code[turn]) & both);
                valid += __builtin_popcountll(both);
            }
    return differing ^ valid;
}
#endif

/* Returns the shifts of pairs that it counted. */
static double count_bits(int words) {
    enum { REPEATS = 200 };
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        /* The compiler must take the operands to hold anything. */
        __asm__ volatile("" : : "r"(operands) : "memory");
        kept = count_block(words);
    }
    return (double)REPEATS * TEMPLATES * TURNS;
}

/* Random bits, because a CPU may draw less power for zeros and so run faster. */
static void fill_operands(int words) {
    uint64_t state = 0;
    for (word_operands *w = operands; w < operands + words; w++) {
        for (int t = 0; t < TEMPLATES; t++) w->code[t] = draw(&state), w->mask[t] = draw(&state);
        for (int t = 0; t < TURNS; t++)
            w->probe_code[t] = draw(&state), w->probe_mask[t] = draw(&state);
    }
}

/* Returns the proposals that it made. Every sixth site is a seed. */
static double propose_flips(int proposals) {
    static signed char spin[RINGS + 2][ANGLES]; /* the outer two rows stay 0 */
    static uint64_t state;
    int sites[RINGS * ANGLES], free_sites = 0;
    uint32_t chance[5][5];
    for (int site = 0; site < RINGS * ANGLES; site++) {
        spin[1 + site / ANGLES][site % ANGLES] = draw(&state) % 2 ? 1 : -1;
        if (site % 6) sites[free_sites++] = ANGLES + site;
    }
    for (int across = 0; across < 5; across++)
        for (int along = 0; along < 5; along++)
            chance[across][along] =
                UINT32_MAX * fmin(1, exp(0.4 * (2 - across) + 0.6 * (2 - along)));

    uint64_t stream = draw(&state);
    for (int i = 0; i < proposals; i++) {
        uint64_t random = draw(&stream);
        unsigned site = sites[(random & UINT32_MAX) * free_sites >> 32];
        unsigned ring = site / ANGLES, angle = site % ANGLES;
        int own = (int)spin[ring][angle];
        int across = own * (spin[ring - 1][angle] + spin[ring + 1][angle]);
        int along = own * (spin[ring][(angle - 1) % ANGLES] + spin[ring][(angle + 1) % ANGLES]);
        spin[ring][angle] = own - 2 * own * (random >> 32 <= chance[2 + across][2 + along]);
    }
    kept = spin[1][1] > 0;
    return proposals;
}

static double best_rate(double (*work)(int), int size) {
    double best = 0;
    for (int trial = 0; trial < 8; trial++) {
        double done = 0, seconds = 0;
        for (clock_t start = clock(); seconds < 0.125;) {
            for (int i = 0; i < 10; i++) done += work(size);
            seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
        }
        best = fmax(best, done / seconds);
    }
    return best;
}

int main(int argc, char **argv) {
    int words = argc == 4 ? (atoi(argv[2]) + 63) / 64 : 0, shifts = argc == 4 ? atoi(argv[3]) : 0;
    if (words > 0 && words <= MAX_WORDS && shifts > 0 && strcmp(argv[1], "popcount") == 0) {
        fill_operands(words);
        return printf("%.0f\n", best_rate(count_bits, words) / shifts) < 0;
    }
    if (argc == 2 && strcmp(argv[1], "metropolis") == 0)
        return printf("%.0f\n", best_rate(propose_flips, 1 << 18)) < 0;
    if (argc == 2 && strcmp(argv[1], "instructions") == 0) return puts(instructions) < 0;
    fputs("usage: yardstick popcount BITS SHIFTS | metropolis | instructions\n", stderr);
    return 2;
}
