/* Devices that fail or miscount in the middle of a run. Having no device is a failure. */
#define _GNU_SOURCE
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#include "../opencl_shim.h"
#include "../runs.h"
#include "match/run.h"
#include "reconstruct/job.h"
#include "shard/part.h"

/* What goes wrong, once the run has reported progress so many times. */
typedef struct {
    int reports_left, failing_call;
    bool miscounts, inverts;
    irb_error note;
} fault;

static void strike(const fault *f) {
    shim.favours_caller = false;
    if (f->failing_call) shim.failing_call = shim.calls + f->failing_call;
    if (f->miscounts) shim.flips_a_bit_of_reads_from = IRB_BINS; /* bytes: the bins */
    shim.inverts_reads = f->inverts;
}

static bool strike_in_time(void *context, uint64_t done, uint64_t total) {
    (void)total;
    fault *f = context;
    if (done && f->reports_left-- == 0) strike(f);
    return true;
}

static void keep_note(void *context, const char *message) {
    fault *f = context;
    g_strlcpy(f->note.message, message, sizeof f->note.message);
}

static irb_run_options faulty(const char *device, fault *f) {
    shim.failing_call = 0;
    shim.flips_a_bit_of_reads_from = 0;
    shim.inverts_reads = false;
    shim.favours_caller = true; /* or the others could finish before the fault strikes */
    return (irb_run_options){
        .device = device, .threads = 1, .observer = {strike_in_time, keep_note, f}};
}

static const irb_run_options on_cpu = {.device = "cpu"};

/* A few probes against a wide gallery: many tiles, which cannot be stacked, and all quick. */
static irb_gallery *wide, *probes;
static char *expected, *checkpoint;

static irb_status match_wide(const irb_run_options *run, const char *saving, char **figures) {
    irb_request request = {wide, probes, .run = *run, .checkpoint_seconds = 0.05,
                           .outputs.checkpoint = saving};
    return figures_of(request, figures);
}

static void assert_right(const irb_run_options *run, const char *saving) {
    g_autofree char *figures = NULL;
    assert_ok(match_wide(run, saving, &figures));
    assert_string_equal(figures, expected);
}

static void another_device_takes_over(void **state) {
    (void)state;
    for (int call = 1; call < 200; call += 66) {
        fault f = {.failing_call = call};
        irb_run_options run = faulty("opencl:0,1", &f);
        assert_right(&run, NULL);
        assert_non_null(strstr(f.note.message, "going on without it"));
        assert_int_equal(shim.live_objects, 0);
    }
}

static void the_last_device_leaves_a_checkpoint(void **state) {
    (void)state;
    irb_run_options run = faulty("opencl:0", &(fault){.reports_left = 1, .failing_call = 20});
    assert_int_equal(match_wide(&run, checkpoint, NULL), IRB_ERROR_DEVICE);
    assert_non_null(strstr(error.message, "opencl:0"));
    assert_non_null(strstr(error.message, "is saved in"));

    g_auto(irb_part) saved = {0};
    assert_ok(irb_part_load(checkpoint, &saved, &error));
    assert_in_range(saved.next, 3, saved.end - 1);
    assert_right(&on_cpu, checkpoint);
    unlink(checkpoint);
}

static void assert_miscounting_is_caught(void) {
    irb_run_options run = faulty("opencl:0", &(fault){.reports_left = 2, .miscounts = true});
    irb_request request = {wide, probes, .run = run, .checkpoint_seconds = 1e-9,
                           .outputs.checkpoint = checkpoint};
    assert_int_equal(figures_of(request, NULL), IRB_ERROR_DEVICE);
    assert_non_null(strstr(error.message, "spot check"));
}

static void a_spot_check_stops_a_device_that_starts_to_miscount(void **state) {
    (void)state;
    assert_miscounting_is_caught();
    assert_int_not_equal(access(checkpoint, F_OK), 0);

    irb_run_options brief = {.device = "cpu", .threads = 1, .observer.progress = stop_at_once};
    assert_int_equal(match_wide(&brief, checkpoint, NULL), IRB_CANCELLED);
    assert_miscounting_is_caught();
    g_auto(irb_part) saved = {0};
    assert_ok(irb_part_load(checkpoint, &saved, &error));
    assert_int_equal(saved.next, 1);
    assert_right(&on_cpu, checkpoint);
    unlink(checkpoint);
}

static irb_range draw_five_tiles(void *context) {
    uint64_t *drawn = context;
    *drawn += 5;
    return (irb_range){*drawn - 5, *drawn};
}

/* So that the tiles of several processes add up to a checkpoint. */
static void assert_drawn_tiles_are_finished(irb_run_options run, irb_status stopped_by) {
    irb_match_options options = irb_match_defaults();
    irb_match_run stopped, plain;
    uint64_t drawn = 0;
    assert_ok(irb_match_run_open(&stopped, wide, probes, &options, &run, &error));
    assert_int_equal(irb_match_run_add(&stopped, &(irb_range){0},
                                       (irb_range_source){draw_five_tiles, &drawn}, &run.observer,
                                       &error),
                     stopped_by);
    assert_in_range(drawn, 5, irb_tiles_count(&stopped.tiles) - 1);
    assert_ok(irb_match_run_open(&plain, wide, probes, &options, &on_cpu, &error));
    assert_ok(
        irb_match_run_add(&plain, &(irb_range){0, drawn}, (irb_range_source){0}, NULL, &error));
    assert_memory_equal(stopped.tally->counts, plain.tally->counts,
                        plain.tally->length * sizeof(uint64_t));
    irb_match_run_close(&stopped);
    irb_match_run_close(&plain);
}

static void what_is_drawn_is_finished_whatever_stops_the_run(void **state) {
    (void)state;
    assert_drawn_tiles_are_finished(faulty("opencl:0", &(fault){.failing_call = 1}),
                                    IRB_ERROR_DEVICE);
    assert_drawn_tiles_are_finished(
        (irb_run_options){.device = "cpu", .threads = 1, .observer.progress = stop_at_once},
        IRB_CANCELLED);
}

/* Reconstructs the first items of a job that is long enough for `auto` to start a GPU. They are too
 * few to wait for progress, so a fault strikes as soon as the devices have passed their tests. */
static irb_status reconstruct(irb_run_options run, irb_ising_batch *batch, irb_run_info *info) {
    enum { ITEMS = 100 };
    irb_ising_options options = irb_ising_defaults();
    options.repeats = 1 << 20;
    options.snapshots = 3;
    options.interval = 200;
    run.observer.progress = NULL;
    irb_ising_job job = {.plan = {.gallery = wide, .templates = wide->count}};
    assert_ok(irb_ising_job_open(&job, &options, 1, &run, &error));
    assert_ok(irb_ising_batch_init(batch, &job.plan, ITEMS, &error));
    if (run.observer.context) strike(run.observer.context);
    irb_status status = irb_ising_job_run(&job, ITEMS, batch, &error);
    *info = irb_ising_job_result(&job).run;
    irb_ising_job_close(&job);
    return status;
}

static void assert_reconstructs(irb_run_options run, const char *last_device) {
    irb_ising_batch rescued, plain;
    irb_run_info info;
    assert_ok(reconstruct(on_cpu, &plain, &info));
    assert_ok(reconstruct(run, &rescued, &info));
    assert_memory_equal(rescued.codes, plain.codes, plain.count * plain.item_bytes);
    assert_non_null(strstr(info.device, last_device));
    assert_int_equal(shim.live_objects, 0);
    irb_ising_batch_clear(&rescued);
    irb_ising_batch_clear(&plain);
}

static void a_reconstruction_outlives_a_device(void **state) {
    (void)state;
    fault f = {.failing_call = 1};
    assert_reconstructs(faulty("opencl:0,1", &f), ", opencl:1");
    assert_non_null(strstr(f.note.message, "going on without it"));

    f = (fault){.failing_call = 1};
    irb_run_options run = faulty("auto", &f);
    run.processes = 2; /* and so only the first device */
    shim.poses_as_gpu = true;
    assert_reconstructs(run, ", cpu");
    shim.poses_as_gpu = false;
}

static void assert_reconstruction_fails(fault f, const char *words) {
    irb_ising_batch batch;
    assert_int_equal(reconstruct(faulty("opencl:0", &f), &batch, &(irb_run_info){0}),
                     IRB_ERROR_DEVICE);
    assert_non_null(strstr(error.message, words));
    irb_ising_batch_clear(&batch);
}

static void a_reconstruction_stops_with_its_only_device(void **state) {
    (void)state;
    assert_reconstruction_fails((fault){.failing_call = 1}, "opencl:0");
    assert_reconstruction_fails((fault){.inverts = true}, "failed a spot check");
}

int main(void) {
    setenv("OCL_ICD_VENDORS", "/etc/OpenCL/vendors/pocl.icd", true);
    setenv("POCL_DEVICES", "pthread pthread", true);
    setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", true);
    g_autofree char *folder = g_dir_make_tmp("irisbatch-device-XXXXXX", NULL);
    checkpoint = g_build_filename(folder, "saved.npz", NULL);
    wide = synthetic_gallery(40 * IRB_TILE_WIDTH, 1);
    probes = synthetic_gallery(2, 2);
    if (match_wide(&on_cpu, NULL, &expected) != IRB_OK) return EXIT_FAILURE;

    const struct CMUnitTest tests[] = {
        cmocka_unit_test(another_device_takes_over),
        cmocka_unit_test(the_last_device_leaves_a_checkpoint),
        cmocka_unit_test(a_spot_check_stops_a_device_that_starts_to_miscount),
        cmocka_unit_test(what_is_drawn_is_finished_whatever_stops_the_run),
        cmocka_unit_test(a_reconstruction_outlives_a_device),
        cmocka_unit_test(a_reconstruction_stops_with_its_only_device),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    rmdir(folder);
    return failures;
}
