/* The plain loops that speed is measured against, on one thread. bench/speed.py builds this with
 * -O3 -march=native. Each prints its best rate over several short trials.
 *
 *   yardstick popcount BITS SHIFTS   pairs/s of counting every bit at every shift, and nothing
 * else: the operands are in cache, already turned, and nothing is kept yardstick metropolis
 * proposals/s of random-site Metropolis on 8 x 128 */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_WORDS = 1 << 14, TEMPLATES = 8, TURNS = 8, RINGS = 8, ANGLES = 128 };

/* With a vector population count the templates are one vector; without, few sums fit registers. */
#ifdef __AVX512VPOPCNTDQ__
#define ACROSS_TEMPLATES _Pragma("omp simd")
enum { SUMS = TEMPLATES };
#else
#define ACROSS_TEMPLATES
enum { SUMS = 1 };
#endif

static volatile uint64_t kept; /* so that the work cannot be optimised away */

static uint64_t draw(uint64_t *state) {
    unsigned __int128 wide = (unsigned __int128)(*state += 0xa0761d6478bd642fu);
    wide *= *state ^ 0xe7037ed1a0b428dbu;
    return (uint64_t)(wide >> 64) ^ (uint64_t)wide;
}

/* Returns the shifts of pairs that it counted. */
static double count_bits(int words) {
    static uint64_t code[MAX_WORDS][TEMPLATES], mask[MAX_WORDS][TEMPLATES],
        probe[MAX_WORDS][TURNS][2];
    enum { REPEATS = 200 };
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        /* The compiler must take the arrays to hold anything. */
        __asm__ volatile("" : : "r"(code), "r"(mask), "r"(probe) : "memory");
        uint64_t sums[SUMS] = {0};
        for (int word = 0; word < words; word++)
            for (int turn = 0; turn < TURNS; turn++) {
                ACROSS_TEMPLATES
                for (int t = 0; t < TEMPLATES; t++) {
                    uint64_t valid = mask[word][t] & probe[word][turn][1];
                    sums[t % SUMS] +=
                        __builtin_popcountll((code[word][t] ^ probe[word][turn][0]) & valid);
                    sums[t % SUMS] += __builtin_popcountll(valid);
                }
            }
        for (int i = 0; i < SUMS; i++) kept = sums[i];
    }
    return (double)REPEATS * TEMPLATES * TURNS;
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
    if (words > 0 && words <= MAX_WORDS && shifts > 0 && strcmp(argv[1], "popcount") == 0)
        return printf("%.0f\n", best_rate(count_bits, words) / shifts) < 0;
    if (argc == 2 && strcmp(argv[1], "metropolis") == 0)
        return printf("%.0f\n", best_rate(propose_flips, 1 << 18)) < 0;
    fputs("usage: yardstick popcount BITS SHIFTS | yardstick metropolis\n", stderr);
    return 2;
}
