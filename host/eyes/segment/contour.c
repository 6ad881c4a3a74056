/* Seen from a point near its centre, a contour's radius is a sum of five terms in the angle t:
 * 1, cos t, sin t, cos 2t and sin 2t. So each fit is linear, and is repeated from the new centre.
 */
#include "eyes/segment/contour.h"

#include "eyes/segment/numbers.h"

enum { TERMS = 5, GUESSES = 48, ROUNDS = 4 };

typedef struct equation {
    float terms[TERMS], radius, weight;
} equation;

static int list_equations(const irb_contour *from, const irb_edges *edges, equation *equations) {
    int count = 0;
    for (const irb_edge *edge = edges->ray; edge < edges->ray + edges->count; edge++) {
        float dx = edge->at.x - from->x, dy = edge->at.y - from->y;
        float radius = sqrtf(dx * dx + dy * dy), c = dx / radius, s = dy / radius;
        if (edge->weight > 0 && radius > 0)
            equations[count++] =
                (equation){{1, c, s, c * c - s * s, 2 * c * s}, radius, edge->weight};
    }
    return count;
}

static float residual(const equation *one, const float *solution) {
    float sum = one->radius;
    for (int i = 0; i < TERMS; i++) sum -= one->terms[i] * solution[i];
    return sum;
}

/* Normal equations, with the right-hand side as a last column. */
typedef struct linear_system {
    double row[TERMS][TERMS + 1];
} linear_system;

static void add(linear_system *sums, const equation *one, float weight) {
    for (int i = 0; i < TERMS; i++) {
        double term = weight * one->terms[i];
        for (int j = 0; j < TERMS; j++) sums->row[i][j] += term * one->terms[j];
        sums->row[i][TERMS] += term * one->radius;
    }
}

/* A contour as the five terms, seen from another's centre. */
static void terms_of(const irb_contour *contour, const irb_contour *from, float *terms) {
    terms[0] = from->r;
    terms[1] = contour->x - from->x;
    terms[2] = contour->y - from->y;
    terms[3] = contour->oval_cos * from->r;
    terms[4] = contour->oval_sin * from->r;
}

/* The prior alone, as strong as it would be beside that many rays. It always pulls a little, which
 * keeps the system solvable. */
static linear_system prior_system(const irb_prior *prior, const irb_contour *from, float rays) {
    float wanted[TERMS];
    terms_of(&prior->contour, from, wanted);
    linear_system sums = {0};
    for (int i = 0; i < TERMS; i++) {
        sums.row[i][i] = 1e-4 + rays * (i == 0 ? 0 : i < 3 ? prior->centre_pull : prior->oval_pull);
        sums.row[i][TERMS] = sums.row[i][i] * wanted[i];
    }
    return sums;
}

static void solve(linear_system *sums, float *solution) {
    for (int i = 0; i < TERMS; i++)
        for (int other = 0; other < TERMS; other++) {
            if (other == i) continue;
            double times = sums->row[other][i] / sums->row[i][i];
            for (int j = i; j <= TERMS; j++) sums->row[other][j] -= times * sums->row[i][j];
        }
    for (int i = 0; i < TERMS; i++) solution[i] = sums->row[i][TERMS] / sums->row[i][i];
}

/* Whether the contour is still near the old one, where the five terms hold. */
static bool is_near(const irb_contour *contour, const float *solution) {
    float r = contour->r, most = 0.5f * r;
    return fabsf(solution[0] - r) < most && hypotf(solution[1], solution[2]) < most &&
           hypotf(solution[3], solution[4]) < 0.25f * solution[0];
}

static void move_to(irb_contour *contour, const float *solution) {
    *contour = (irb_contour){contour->x + solution[1], contour->y + solution[2], solution[0],
                             solution[3] / solution[0], solution[4] / solution[0]};
}

/* 1 on the contour, falling smoothly to 0 at the tolerance. */
static float closeness(const equation *one, const float *solution, float tolerance) {
    float off = residual(one, solution) / tolerance;
    return IRB_MAX(0, 1 - off * off);
}

void irb_contour_consensus(irb_contour *contour, const irb_edges *edges, const irb_prior *prior,
                           float tolerance) {
    equation equations[IRB_MAX_RAYS];
    int count = list_equations(contour, edges, equations);
    if (count < 2 * TERMS) return;

    irb_contour from = *contour;
    float best = 0;
    for (int guess = 0; guess < GUESSES; guess++) {
        /* Every other guess is of the prior's shape, through three edges, and the rest are free,
         * through five. The edges are evenly spaced over half of the list, or up to all of it. */
        int chosen = guess % 2 ? TERMS : 3, start = guess * count / GUESSES;
        int span = count * (3 + guess / 2 % 3) / 6;
        irb_prior shape = {prior->contour, prior->centre_pull,
                           guess % 2 ? prior->oval_pull / 4 : 9};
        linear_system sums = prior_system(&shape, &from, chosen);
        for (int i = 0; i < chosen; i++)
            add(&sums, &equations[(start + i * span / (chosen - 1)) % count], 1);
        float solution[TERMS], support = 0;
        solve(&sums, solution);
        for (int i = 0; i < count; i++)
            support += equations[i].weight * closeness(&equations[i], solution, tolerance);
        /* A flattened contour can follow an eyelid too, so it must gain much to be believed. */
        support *= 1 - 2 * hypotf(solution[3] / solution[0] - prior->contour.oval_cos,
                                  solution[4] / solution[0] - prior->contour.oval_sin);
        if (support > best && is_near(&from, solution)) {
            best = support;
            *contour = from;
            move_to(contour, solution);
        }
    }
}

void irb_contour_refine(irb_contour *contour, const irb_edges *edges, const irb_prior *prior,
                        float tolerance) {
    for (int round = 0; round < ROUNDS; round++) {
        equation equations[IRB_MAX_RAYS];
        int count = list_equations(contour, edges, equations);
        float solution[TERMS];
        terms_of(contour, contour, solution);
        linear_system sums = prior_system(prior, contour, edges->count);
        for (int i = 0; i < count; i++) {
            float close = closeness(&equations[i], solution, tolerance); /* squared, Tukey's */
            if (close > 0) add(&sums, &equations[i], equations[i].weight * close * close);
        }
        solve(&sums, solution);
        if (!is_near(contour, solution)) return;
        move_to(contour, solution);
    }
}
