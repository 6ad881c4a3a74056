/* The OpenCL back end for matching under strain: small devices, floods of notable pairs, extreme
 * shapes, failing calls and a damaged cache. The CPU back end gives the answers; kernel_check holds
 * both to a bit-by-bit reference. IRB_TEST_DEVICE picks the device, and having none is a failure.
 */
#define _GNU_SOURCE
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#include <glib.h>
#include <glib/gstdio.h>

#include "../opencl_shim.h"
#include "../runs.h"
#include "match/backend.h"
#include "match/batch.h"

enum { TEST_BINS = (IRB_COMPARATORS + 1) * IRB_BINS };

static int device;

typedef struct result {
    uint32_t bins[TEST_BINS];
    GArray *notable;
} result;

/* Codes whose neighbouring bits differ with probability `flips`, under masks with some holes. */
static irb_gallery *make_gallery(irb_shape shape, size_t count, double flips) {
    irb_gallery *gallery;
    assert_ok(irb_gallery_create(shape, count, &gallery, &error));
    size_t bits = irb_shape_bits(shape);
    g_autofree uint8_t *code = g_malloc(bits), *mask = g_malloc(bits);
    g_autoptr(GRand) random = g_rand_new_with_seed(count);
    for (size_t i = 0; i < count; i++) {
        bool value = g_rand_boolean(random);
        for (size_t bit = 0; bit < bits; bit++) {
            code[bit] = value ^= g_rand_double(random) < flips;
            mask[bit] = g_rand_double(random) >= flips / 8 || i == 0;
        }
        irb_gallery_set_bits(gallery, i, code, mask);
    }
    return gallery;
}

static irb_plan *make_plan(const irb_gallery *gallery, const irb_gallery *probes, int shifts) {
    irb_match_options options = irb_match_defaults();
    options.shifts = shifts;
    options.comparators = (const char *[]){"ssf", "minhd"};
    options.comparator_count = 2;
    irb_plan *plan;
    assert_ok(irb_plan_create(gallery, probes, &options, &plan, &error));
    return plan;
}

static irb_tile whole(const irb_plan *plan, int gate) {
    return (irb_tile){.a_end = plan->a.count,
                      .b_end = plan->b.count,
                      .triangle = plan->triangle,
                      .gate = {0, gate}};
}

static void keep(void *context, const irb_scored_pair *pairs, size_t count) {
    for (const irb_scored_pair *pair = pairs; pair < pairs + count; pair++) {
        irb_scored_pair kept = pair->valid ? *pair : (irb_scored_pair){.a = pair->a, .b = pair->b};
        memset(kept.score + 2, 0, sizeof kept.score - 2 * sizeof *kept.score);
        g_array_append_val(((result *)context)->notable, kept);
    }
}

static result *result_new(void) {
    result *made = g_new0(result, 1);
    made->notable = g_array_new(false, false, sizeof(irb_scored_pair));
    return made;
}

static void result_free(result *old) {
    g_array_unref(old->notable);
    g_free(old);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(result, result_free)

static irb_status score(irb_worker *worker, irb_tile tile, result *into) {
    return worker->score(worker, &tile, &(irb_sink){into->bins, keep, into}, &error);
}

static int by_members(const void *x, const void *y) {
    const irb_scored_pair *first = x, *second = y;
    return first->a != second->a ? first->a - second->a : first->b - second->b;
}

static void assert_same(result *given, result *known) {
    assert_true(memcmp(given->bins, known->bins, sizeof known->bins) == 0);
    assert_int_equal(given->notable->len, known->notable->len);
    g_array_sort(given->notable, by_members);
    g_array_sort(known->notable, by_members);
    size_t bytes = known->notable->len * sizeof(irb_scored_pair);
    assert_true(!bytes || memcmp(given->notable->data, known->notable->data, bytes) == 0);
}

static result *on_cpu(const irb_plan *plan, irb_tile tile) {
    result *known = result_new();
    irb_worker *cpu;
    assert_ok(irb_cpu_open(plan, NULL, &cpu, &error));
    assert_ok(score(cpu, tile, known));
    cpu->close(cpu);
    return known;
}

static void close_all(irb_worker *workers[IRB_DEVICE_WORKERS]) {
    for (int i = 0; i < IRB_DEVICE_WORKERS; i++) workers[i]->close(workers[i]);
    assert_int_equal(shim.live_objects, 0);
}

/* Checks all pairs of a new gallery in one tile, and returns how many were notable. */
static size_t check_gallery(irb_shape shape, size_t count, double flips, int shifts, int gate) {
    irb_gallery *gallery = make_gallery(shape, count, flips);
    irb_plan *plan = make_plan(gallery, NULL, shifts);
    g_autoptr(result) known = on_cpu(plan, whole(plan, gate));
    g_autoptr(result) given = result_new();
    irb_worker *workers[IRB_DEVICE_WORKERS];
    assert_ok(irb_opencl_open(plan, device, workers, &error));
    assert_ok(score(workers[1], whole(plan, gate), given));
    close_all(workers);
    assert_same(given, known);
    irb_plan_free(plan);
    irb_gallery_free(gallery);
    return known->notable->len;
}

static void check_small_gallery(void) {
    check_gallery((irb_shape){1, 2, 20}, 9, 0.3, 2, IRB_GRID / 3);
}

static void extreme_shapes_are_exact(void **state) {
    (void)state;
    check_gallery((irb_shape){1, 1, 1}, 5, 0.5, 0, IRB_GATE_ALL);
    check_gallery((irb_shape){1, 1, 2}, 9, 0.5, 1, IRB_GATE_ALL);
    check_gallery((irb_shape){1, 1, IRB_CL_PASS_RUNS}, 4, 1, 1, IRB_GATE_ALL);
    check_gallery((irb_shape){1, 1, 1001}, 4, 0.2, 500, IRB_GATE_ALL);
    check_gallery((irb_shape){1, 1, IRB_MAX_BITS}, 3, 1, 1, IRB_GATE_ALL);
    check_gallery((irb_shape){1024, 1024, 1}, 3, 0.5, 0, IRB_GATE_ALL);
}

static void no_notable_pair_is_lost(void **state) {
    (void)state;
    shim.poses_as_gpu = true; /* for batches with more pairs than there is room for records */
    size_t count = 1700, pairs = count * (count - 1) / 2;
    size_t notable = check_gallery((irb_shape){1, 1, 32}, count, 0.4, 1, IRB_GRID / 2);
    assert_in_range(notable, IRB_TILE_HEIGHT * IRB_TILE_WIDTH + 1, pairs - 1);
}

static void a_gallery_may_exceed_the_device(void **state) {
    (void)state;
    irb_shape shape = {2, 4, 61};
    irb_gallery *gallery = make_gallery(shape, 8000, 0.2), *probes = make_gallery(shape, 300, 0.2);
    irb_plan *plan = make_plan(gallery, probes, 3);
    g_autofree _Atomic int *gates = g_malloc(8000 * sizeof *gates);
    for (int i = 0; i < 8000; i++) gates[i] = i % 97 ? 0 : IRB_GATE_ALL;
    irb_tile tile = {.a_begin = 250, .a_end = 262, .b_begin = 77, .b_end = 7999};
    tile.a_gates = gates + 40, tile.b_gates = gates;
    g_autoptr(result) known = on_cpu(plan, tile);

    shim.buffer_limit = 4 << 20; /* the bins must fit */
    shim.memory = 1 << 20;
    irb_worker *workers[IRB_DEVICE_WORKERS];
    assert_ok(irb_opencl_open(plan, device, workers, &error));
    int objects = shim.live_objects;
    result *given[IRB_DEVICE_WORKERS];
    irb_status status[IRB_DEVICE_WORKERS];
#pragma omp parallel for num_threads(IRB_DEVICE_WORKERS)
    for (int i = 0; i < IRB_DEVICE_WORKERS; i++)
        status[i] = score(workers[i], tile, given[i] = result_new());
    assert_in_range(shim.live_objects - objects, 1, 8000 / IRB_CL_SLICE); /* a panel has three */
    close_all(workers);
    for (int i = 0; i < IRB_DEVICE_WORKERS; i++) {
        assert_ok(status[i]);
        assert_same(given[i], known);
        result_free(given[i]);
    }
    irb_plan_free(plan);
    irb_gallery_free(gallery), irb_gallery_free(probes);
}

/* Opening must fail with a message that has `words`. */
static void assert_refused(irb_shape shape, int shifts, const char *words) {
    irb_gallery *gallery = make_gallery(shape, 2, 0.2);
    irb_plan *plan = make_plan(gallery, NULL, shifts);
    irb_worker *workers[IRB_DEVICE_WORKERS];
    assert_int_equal(irb_opencl_open(plan, device, workers, &error), IRB_ERROR_DEVICE);
    assert_non_null(strstr(error.message, words));
    assert_int_equal(shim.live_objects, 0);
    irb_plan_free(plan);
    irb_gallery_free(gallery);
}

static void a_shape_past_the_largest_buffer_is_refused(void **state) {
    (void)state;
    shim.buffer_limit = 4 << 20;
    assert_refused((irb_shape){1, 1, 1 << 17}, 8, "use --device cpu");
}

static void a_device_that_miscounts_is_refused(void **state) {
    (void)state;
    shim.flips_a_bit_of_reads_from = IRB_BINS; /* bytes: the bins */
    assert_refused((irb_shape){2, 2, 32}, 2, "self-test");
}

static void a_device_that_garbles_records_is_refused(void **state) {
    (void)state;
    shim.flips_a_bit_of_reads_from = sizeof(irb_scored_pair);
    shim.flips_a_bit_of_reads_below = IRB_BINS;
    assert_refused((irb_shape){2, 2, 32}, 2, "self-test");
}

static void any_call_may_fail(void **state) {
    (void)state;
    irb_gallery *gallery = make_gallery((irb_shape){1, 1, 16}, 12, 0.3);
    irb_plan *plan = make_plan(gallery, NULL, 1);
    irb_tile tile = whole(plan, IRB_GRID / 3);
    g_autoptr(result) known = on_cpu(plan, tile);
    result *nothing = result_new();
    int failures = 0;
    for (shim.failing_call = 1; shim.failing_call <= shim.calls + 1; shim.failing_call++) {
        shim.calls = 0;
        irb_worker *workers[IRB_DEVICE_WORKERS];
        irb_status status = irb_opencl_open(plan, device, workers, &error);
        if (status == IRB_OK) {
            g_autoptr(result) given = result_new();
            status = score(workers[1], tile, given);
            assert_same(given, status == IRB_OK ? known : nothing);
            if (status != IRB_OK) assert_ok(score(workers[1], tile, given));
            assert_same(given, known);
            close_all(workers);
        }
        assert_int_equal(shim.live_objects, 0);
        if (status == IRB_OK) continue;
        failures++;
        assert_int_equal(status, IRB_ERROR_DEVICE);
        assert_true(g_str_has_prefix(error.message, "opencl:"));
        assert_non_null(strstr(error.message, "CL_OUT_OF_RESOURCES"));
    }
    assert_true(failures > 100);
    result_free(nothing);
    irb_plan_free(plan);
    irb_gallery_free(gallery);
}

/* Flips a bit in the middle of each cached file or, with `truncating`, cuts it there. */
static void damage_cache(bool truncating) {
    g_autofree char *folder = g_build_filename(getenv("XDG_CACHE_HOME"), "irisbatch", NULL);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL), *bytes = NULL;
        size_t size;
        assert_true(g_file_get_contents(path, &bytes, &size, NULL));
        bytes[size / 2] ^= 1;
        assert_true(
            g_file_set_contents_full(path, bytes, size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
        if (truncating) assert_int_equal(truncate(path, size / 2), 0);
    }
}

static void the_cache_only_saves_time(void **state) {
    check_small_gallery();
    shim.compilations = 0;
    check_small_gallery();
    assert_int_equal(shim.compilations, 0);
    for (int damage = 1; damage <= 2; damage++) {
        damage_cache(damage == 2);
        check_small_gallery();
        check_small_gallery();
        assert_int_equal(shim.compilations, damage);
    }
    setenv("XDG_CACHE_HOME", "/dev/null/unwritable", true);
    check_small_gallery();
    setenv("XDG_CACHE_HOME", *state, true);
    assert_int_equal(shim.compilations, 3);
}

static int launches_to_open(const irb_plan *plan) {
    irb_worker *workers[IRB_DEVICE_WORKERS];
    shim.launches = 0;
    assert_ok(irb_opencl_open(plan, device, workers, &error));
    close_all(workers);
    return shim.launches;
}

static void only_long_jobs_are_tuned_and_only_once(void **state) {
    (void)state;
    irb_shape shape = {1, 1, 24};
    irb_gallery *few = make_gallery(shape, 100, 0.2), *many = make_gallery(shape, 2000000, 0.2);
    irb_plan *short_job = make_plan(few, NULL, 3), *long_job = make_plan(many, NULL, 3);
    int untuned = launches_to_open(short_job);
    assert_true(launches_to_open(long_job) > 4 * untuned);
    assert_int_equal(launches_to_open(long_job), untuned);
    check_gallery(shape, 200, 0.2, 3, IRB_GRID / 3);
    irb_plan_free(short_job), irb_plan_free(long_job);
    irb_gallery_free(few), irb_gallery_free(many);
}

static int reset_shim(void **state) {
    (void)state;
    memset(&shim, 0, sizeof shim);
    return 0;
}

/* Our cache starts empty. The drivers keep theirs, as they read the variable when they load. */
static int make_cache(void **state) {
    irb_device devices[IRB_MAX_DEVICES];
    int count = 0;
    irb_device_list(devices, &count, NULL);
    if (device >= count) fail_msg("there is no device opencl:%d", device);
    *state = g_dir_make_tmp(NULL, NULL);
    return setenv("XDG_CACHE_HOME", *state, true);
}

static int remove_cache(void **state) {
    g_autofree char *root = *state, *folder = g_build_filename(root, "irisbatch", NULL);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_remove(path);
    }
    g_rmdir(folder);
    g_rmdir(root);
    return 0;
}

#define TEST(function) cmocka_unit_test_setup(function, reset_shim)

int main(int argc, char **argv) {
    const char *index = getenv("IRB_TEST_DEVICE");
    device = index ? (int)strtol(index, NULL, 10) : 0;
    /* Or PoCL would compile each kernel again for every work-group size. */
    setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", false);
    if (argc > 1) cmocka_set_test_filter(argv[1]);
    const struct CMUnitTest tests[] = {
        TEST(extreme_shapes_are_exact),
        TEST(no_notable_pair_is_lost),
        TEST(a_gallery_may_exceed_the_device),
        TEST(a_shape_past_the_largest_buffer_is_refused),
        TEST(a_device_that_miscounts_is_refused),
        TEST(a_device_that_garbles_records_is_refused),
        TEST(any_call_may_fail),
        TEST(the_cache_only_saves_time),
        TEST(only_long_jobs_are_tuned_and_only_once),
    };
    return cmocka_run_group_tests(tests, make_cache, remove_cache);
}
