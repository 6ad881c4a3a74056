/* The time that the host needs for each pair or template, however fast the device. It is the
 * processor time of all threads together, so it holds for a host with a single core. */
#include <math.h>

#include "../bench.h"
#include "instant.h"
#include "reconstruct/job.h"

enum {
    LEAST_EYES = 60000, /* 45 billion pairs: 1.5 s for the GPU that is imagined */
    SAMPLE_EYES = 600,  /* whose real scores the device imitates */
    RECONSTRUCTIONS = 100000,
};

static const double gpu_pairs_a_second = 30e9;

static const bench_path device = {.name = "instant", .device = "opencl:0"};

static uint64_t start_pretending(bench_instant *instant) {
    bench_instant_in_use = instant;
    return bench_nanoseconds(CLOCK_PROCESS_CPUTIME_ID);
}

static void stop_pretending(bench *b, uint64_t start, const char *workload, const char *unit,
                            double units) {
    uint64_t spent = bench_nanoseconds(CLOCK_PROCESS_CPUTIME_ID) - start -
                     bench_instant_in_use->pretending_nanoseconds;
    bench_instant_in_use = NULL;
    bench_add_row(b, BENCH_HOST, workload, &device, unit, units / (double)spent * 1e9)->units =
        units;
}

static void time_match(bench *b, const bench_case *input, const uint64_t *impostors) {
    irb_run_options run = bench_run_options(b, &device);
    irb_match_result *result;
    irb_error error;
    bench_instant instant = {.impostors = impostors};
    uint64_t start = start_pretending(&instant);
    bench_must(irb_match(input->gallery, NULL, &input->options, &run, &result, &error), &error);
    double templates = (double)irb_gallery_count(input->gallery);
    stop_pretending(b, start, input->name, "pair", templates * (templates - 1) / 2);
    irb_match_result_free(result);
}

static void time_reconstruction(bench *b, const irb_gallery *gallery) {
    irb_ising_options options = irb_ising_defaults();
    options.repeats = (int)(RECONSTRUCTIONS / irb_gallery_count(gallery));
    irb_run_options run = bench_run_options(b, &device);
    irb_ising_job job = {.plan = {.gallery = gallery, .templates = gallery->count}};
    irb_error error;
    bench_instant instant = {0};
    uint64_t start = start_pretending(&instant);
    bench_must(irb_ising_job_open(&job, &options, 1, &run, &error), &error);
    bench_must(irb_ising_job_pass(&job, &options, NULL, NULL, &error), &error);
    stop_pretending(b, start, "reconstruct ising", "proposal", (double)job.tally->proposals);
    irb_ising_job_close(&job);
}

void bench_host_cost(bench *b) {
    static const bench_workload workload = {"ising", "minhd", 0};
    bench_case sample, input;
    irb_match_result *real;
    irb_error error;
    bench_case_init(&sample, b, &workload, SAMPLE_EYES);
    irb_run_options cpu = {.device = "cpu", .threads = b->threads};
    bench_must(irb_match(sample.gallery, NULL, &sample.options, &cpu, &real, &error), &error);

    /* What a search costs grows with the templates rather than with the pairs, so size matters. */
    double eyes = sqrt(2 * b->seconds * gpu_pairs_a_second) / BENCH_SAMPLES;
    bench_case_init(&input, b, &workload, (size_t)fmax(eyes, LEAST_EYES));
    time_match(b, &input, real->evaluations[0].impostor.bins);
    input.options.top = 10;
    snprintf(input.name, sizeof input.name, "match ising minhd --top %d", input.options.top);
    time_match(b, &input, real->evaluations[0].impostor.bins);
    time_reconstruction(b, sample.gallery);
    irb_match_result_free(real);
    irb_gallery_free(input.gallery);
    irb_gallery_free(sample.gallery);
}
