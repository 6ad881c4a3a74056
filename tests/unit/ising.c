/* Reconstruction in parts, as a caller that shares a job between processes uses it. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>
#include <string.h>

#include "backends/cpu/isa.h"
#include "irisbatch.h"
#include "reconstruct/job.h"

enum { TEMPLATES = 7, REPEATS = 3, ITEMS = TEMPLATES * REPEATS };

static void open_small_job(irb_ising_job *job, const irb_gallery *gallery,
                           const irb_run_options *run) {
    irb_ising_options options = irb_ising_defaults();
    options.repeats = REPEATS;
    options.snapshots = 5;
    *job = (irb_ising_job){.plan = {.gallery = gallery, .templates = TEMPLATES}};
    assert_int_equal(irb_ising_job_open(job, &options, 1, run, NULL), IRB_OK);
}

static irb_ising_batch batch_of(const irb_ising_job *job, size_t capacity) {
    irb_ising_batch batch;
    assert_int_equal(irb_ising_batch_init(&batch, &job->plan, capacity, NULL), IRB_OK);
    return batch;
}

static void parts_make_the_whole_on_every_kernel(void **state) {
    static irb_ising_tally whole_tally;
    irb_ising_job job;
    open_small_job(&job, *state, NULL);
    irb_ising_batch whole = batch_of(&job, ITEMS), part = batch_of(&job, 5);
    assert_int_equal(irb_ising_job_run(&job, 0, &whole, NULL), IRB_OK);
    assert_int_equal(irb_ising_job_result(&job).reconstructions, ITEMS);
    whole_tally = *job.tally;
    irb_ising_job_close(&job);

    const char *kernel;
    for (int i = 0; (kernel = irb_cpu_instruction_set(i)); i++) {
        open_small_job(&job, *state, &(irb_run_options){.kernel = kernel, .threads = i + 1});
        for (int first = ITEMS / 5 * 5; first >= 0; first -= 5) {
            size_t count = first + 5 > ITEMS ? ITEMS - first : 5, bytes = part.item_bytes;
            assert_int_equal(irb_ising_job_run(&job, first, &part, NULL), IRB_OK);
            assert_int_equal(part.count, count);
            assert_memory_equal(part.codes, whole.codes + first * bytes, count * bytes);
        }
        assert_memory_equal(job.tally, &whole_tally, sizeof whole_tally);
        irb_ising_job_close(&job);
    }
    irb_ising_batch_clear(&whole);
    irb_ising_batch_clear(&part);
}

static void a_batch_ends_where_the_items_do(void **state) {
    irb_ising_job job;
    open_small_job(&job, *state, NULL);
    irb_ising_batch batch = batch_of(&job, 4);
    for (int first = ITEMS - 1; first <= ITEMS + 1; first++) {
        assert_int_equal(irb_ising_job_run(&job, first, &batch, NULL), IRB_OK);
        assert_int_equal(batch.first + batch.count, ITEMS);
        assert_int_equal(irb_ising_job_result(&job).reconstructions, 1);
    }
    irb_ising_batch_clear(&batch);
    irb_ising_job_close(&job);
}

static bool refuse(void *context, uint64_t done, uint64_t total) {
    ++*(int *)context;
    assert_true(done <= total && total == ITEMS);
    return false;
}

static void a_cancelled_batch_is_not_tallied(void **state) {
    int calls = 0;
    irb_run_options run = {.threads = 1, .observer = {.progress = refuse, .context = &calls}};
    irb_ising_job job;
    open_small_job(&job, *state, &run);
    irb_ising_batch batch = batch_of(&job, ITEMS);
    assert_int_equal(irb_ising_job_run(&job, 0, &batch, NULL), IRB_CANCELLED);
    assert_int_equal(calls, 1);
    assert_int_equal(irb_ising_job_result(&job).reconstructions, 0);
    irb_ising_batch_clear(&batch);
    irb_ising_job_close(&job);
}

static int make_gallery(void **state) {
    irb_synth_options options = {.like = "ising", .eyes = TEMPLATES, .samples = 1};
    return irb_synth(&options, NULL, (irb_gallery **)state, NULL);
}

static int free_gallery(void **state) {
    irb_gallery_free(*state);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parts_make_the_whole_on_every_kernel),
        cmocka_unit_test(a_batch_ends_where_the_items_do),
        cmocka_unit_test(a_cancelled_batch_is_not_tallied),
    };
    return cmocka_run_group_tests(tests, make_gallery, free_gallery);
}
