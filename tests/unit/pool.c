/* The pool, over a table of back ends of our own. Its devices score on the CPU's kernels, and fail,
 * lie or refuse when they are told to. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#include "backends/backends.h"
#include "base/error.h"
#include "irisbatch.h"
#include "match/all_scores.h"
#include "match/tiles.h"
#include "stats/result.h"

enum { DEVICES = 2, TOP = 3 };

static struct behaviour {
    int failing_call, lying_from_call, garbling_call; /* of device 0, from 1; 0 for never */
    size_t most_rows;                                 /* it splits taller tiles; 0 for any */
    bool goes_first, alone; /* the CPU waits for device 0 to start; there is no device 1 */
    _Atomic int calls[DEVICES], splits, begun;
} fake;

typedef struct {
    irb_matcher base;
    irb_matcher *cpu;
    int number;
} fake_matcher;

static void pass_on(void *context, const irb_scored_pair *pairs, size_t count) {
    const irb_sink *sink = context;
    bool lies = fake.lying_from_call && fake.calls[0] >= fake.lying_from_call;
    for (size_t i = 0; i < count; i++) {
        irb_scored_pair pair = pairs[i];
        pair.differing += lies;
        sink->take(sink->context, &pair, 1);
    }
}

/* Like a real device, it reads the cutoffs once for a tile. */
static irb_status score(irb_matcher *base, int worker, const irb_tile *tile, const irb_sink *sink,
                        irb_error *error) {
    static _Thread_local _Atomic int a_cutoffs[3 * IRB_TILE_WIDTH], b_cutoffs[3 * IRB_TILE_WIDTH];
    fake_matcher *device = (fake_matcher *)base;
    int call = ++fake.calls[device->number];
    if (device->number) call = -1;
    if (call == fake.failing_call) return IRB_FAIL(error, IRB_ERROR_DEVICE, "fake:0 is lost");
    if (fake.most_rows && tile->a_end - tile->a_begin > fake.most_rows) {
        fake.splits++;
        return IRB_SPLIT;
    }
    if (call == fake.garbling_call)
        sink->take(sink->context, &(irb_scored_pair){.a = (int)tile->a_end}, 1);
    if (fake.lying_from_call && call >= fake.lying_from_call) sink->bins[IRB_GRID / 2]++;

    irb_tile frozen = *tile;
    for (size_t a = tile->a_begin; tile->a_cutoffs && a < tile->a_end; a++)
        a_cutoffs[a] = tile->a_cutoffs[a];
    for (size_t b = tile->b_begin; tile->b_cutoffs && b < tile->b_end; b++)
        b_cutoffs[b] = tile->b_cutoffs[b];
    frozen.a_cutoffs = tile->a_cutoffs ? a_cutoffs : NULL;
    frozen.b_cutoffs = tile->b_cutoffs ? b_cutoffs : NULL;
    irb_sink passing = {sink->bins, pass_on, (void *)sink};
    return device->cpu->score(device->cpu, worker, &frozen, &passing, error);
}

static irb_status begin(irb_matcher *base, const irb_query *query, irb_error *error) {
    irb_matcher *cpu = ((fake_matcher *)base)->cpu;
    fake.begun++;
    return cpu->begin(cpu, query, error);
}

static void close_fake(irb_processor *processor) {
    irb_processor *cpu = &((fake_matcher *)processor)->cpu->processor;
    cpu->close(cpu);
    free(processor);
}

static irb_status open_fake(const irb_query *query, const irb_placement *where,
                            irb_matcher **matcher, irb_error *error) {
    irb_matcher *cpu;
    IRB_TRY(irb_cpu_open_matcher(query, &(irb_placement){IRB_CPU, .threads = 2}, &cpu, error));
    fake_matcher *device = malloc(sizeof *device);
    assert_non_null(device);
    *device =
        (fake_matcher){{{close_fake, 2, .seconds = 10}, begin, score, NULL}, cpu, where->device};
    snprintf(device->base.processor.device, 160, "fake:%d", where->device);
    *matcher = &device->base;
    return IRB_OK;
}

static __typeof__(score) *cpu_score;

static irb_status score_after_the_device(irb_matcher *cpu, int worker, const irb_tile *tile,
                                         const irb_sink *sink, irb_error *error) {
    while (fake.goes_first && !fake.calls[0]) usleep(100);
    return cpu_score(cpu, worker, tile, sink, error);
}

/* A CPU that claims to be slow, so that "auto" starts the GPUs. Only a pool gives an observer. */
static irb_status open_slow_cpu(const irb_query *query, const irb_placement *where,
                                irb_matcher **matcher, irb_error *error) {
    IRB_TRY(irb_cpu_open_matcher(query, where, matcher, error));
    (*matcher)->processor.speed = 1;
    cpu_score = (*matcher)->score;
    if (where->observer) (*matcher)->score = score_after_the_device;
    return IRB_OK;
}

static irb_status list_fakes(irb_device devices[IRB_MAX_DEVICES], int *count, irb_error *error) {
    (void)error;
    for (*count = 0; *count < DEVICES - fake.alone; ++*count)
        devices[*count] = (irb_device){.is_gpu = true};
    return IRB_OK;
}

const irb_backend *irb_backend_of(int device) {
    static const irb_backend cpu = {.open_matcher = open_slow_cpu},
                             gpu = {list_fakes, open_fake, NULL};
    return device == IRB_CPU ? &cpu : &gpu;
}

static irb_gallery *gallery, *probes, *few;
static irb_error error, note;

static void keep_note(void *context, const char *message) {
    (void)context;
    snprintf(note.message, sizeof note.message, "%s", message);
}

static irb_gallery *random_gallery(size_t count, unsigned seed) {
    enum { BITS = 64 };
    irb_gallery *made;
    assert_int_equal(irb_gallery_create((irb_shape){1, 1, BITS}, count, &made, NULL), IRB_OK);
    for (size_t i = 0; i < count; i++) {
        uint8_t code[BITS], mask[BITS];
        for (int bit = 0; bit < BITS; bit++)
            code[bit] = rand_r(&seed) >> 8 & 1, mask[bit] = rand_r(&seed) >> 8 & 7;
        irb_gallery_set_bits(made, i, code, mask);
    }
    irb_gallery_set_shifts(made, 0);
    return made;
}

static irb_status match(const irb_gallery *b, const irb_gallery *a, const char *device, int top,
                        irb_match_result **result) {
    irb_match_options options = irb_match_defaults();
    options.top = top;
    irb_run_options run = {.device = device, .threads = 2, .observer.note = keep_note};
    return irb_match(b, a, &options, &run, result, &error);
}

/* Returns where it ran. */
static irb_run_info assert_as_on_the_cpu(const irb_gallery *b, const irb_gallery *a,
                                         const char *device, int top) {
    irb_match_result *found, *known;
    assert_int_equal(match(b, a, device, top, &found), IRB_OK);
    assert_int_equal(match(b, a, "cpu", top, &known), IRB_OK);
    const irb_tally_array *left = irb_result_of(found)->tally->arrays;
    const irb_tally_array *right = irb_result_of(known)->tally->arrays;
    for (int i = 0; i < IRB_TALLY_ARRAYS; i++)
        assert_true(memcmp(left[i].data, right[i].data, left[i].count * left[i].item_bytes) == 0);
    irb_run_info info = found->run;
    irb_match_result_free(found);
    irb_match_result_free(known);
    return info;
}

static void the_cpu_works_beside_gpus_and_outlives_them(void **state) {
    (void)state;
    fake = (struct behaviour){0};
    assert_string_equal(assert_as_on_the_cpu(gallery, probes, "auto", 0).device,
                        "fake:0, fake:1, cpu");
    fake = (struct behaviour){.failing_call = 1, .goes_first = true, .alone = true};
    assert_as_on_the_cpu(few, gallery, "auto", TOP);
    assert_string_equal(note.message, "fake:0 is lost; going on with the CPU");
}

static void a_device_that_is_lost_midway_delivers_nothing_twice(void **state) {
    (void)state;
    for (int call = 2; call < 6; call++) {
        fake = (struct behaviour){.failing_call = call};
        assert_as_on_the_cpu(gallery, probes, "opencl:0,1", TOP);
    }
}

static bool stop_at_once(void *context, uint64_t done, uint64_t total) {
    (void)context, (void)done, (void)total;
    fake.failing_call = fake.calls[0] + 1;
    return false;
}

static irb_range draw_all(void *run) {
    return (irb_range){0, irb_tiles_count(&((irb_match_run *)run)->tiles)};
}

/* A range that was drawn is finished after a pause, and the device fails in it. */
static void a_pause_does_not_hide_the_loss_of_the_last_device(void **state) {
    (void)state;
    fake = (struct behaviour){.most_rows = IRB_TILE_HEIGHT};
    irb_match_options options = irb_match_defaults();
    irb_run_options where = {.device = "opencl:0", .observer.progress = stop_at_once};
    irb_match_run run;
    assert_int_equal(irb_match_run_open(&run, few, gallery, &options, &where, &error), IRB_OK);
    irb_range all = draw_all(&run);
    assert_int_equal(
        irb_match_run_add(&run, &all, (irb_range_source){draw_all, &run}, &where.observer, &error),
        IRB_ERROR_DEVICE);
    assert_string_equal(error.message, "fake:0 is lost");
    assert_true(irb_range_empty(all));
    irb_match_run_close(&run);
}

static void a_tile_that_is_refused_comes_back_smaller(void **state) {
    (void)state;
    fake = (struct behaviour){.most_rows = IRB_TILE_HEIGHT};
    assert_as_on_the_cpu(few, gallery, "opencl:0", 0);
    assert_in_range(fake.splits, 1, 60);
}

static void a_device_need_not_lower_the_cutoffs_of_searches(void **state) {
    (void)state;
    fake = (struct behaviour){0};
    assert_as_on_the_cpu(gallery, probes, "opencl:0", TOP);
    assert_as_on_the_cpu(few, NULL, "opencl:0", TOP);
}

static void assert_distrusted(const char *words) {
    irb_match_result *result;
    assert_int_equal(match(few, gallery, "opencl:0", 0, &result), IRB_ERROR_DEVICE);
    assert_non_null(strstr(error.message, words));
    assert_null(result);
}

static void a_device_that_gives_wrong_results_ends_the_run(void **state) {
    (void)state;
    fake = (struct behaviour){.lying_from_call = 1};
    assert_distrusted("fake:0 failed a spot check");
    fake = (struct behaviour){.lying_from_call = 3};
    assert_distrusted("fake:0 failed a spot check");
    fake = (struct behaviour){.garbling_call = 2};
    assert_distrusted("fake:0 gave an impossible pair");
}

static irb_status drop_pairs(void *context, const irb_pair *pairs, size_t count,
                             irb_error *unused) {
    (void)context, (void)pairs, (void)count, (void)unused;
    return IRB_OK;
}

/* The pass is over before a second spot check is due. */
static void a_pass_for_scores_ends_with_a_check(void **state) {
    (void)state;
    fake = (struct behaviour){.lying_from_call = 3, .most_rows = IRB_TILE_HEIGHT};
    irb_run_options run = {.device = "opencl:0", .threads = 2};
    assert_int_equal(irb_all_scores(probes, few, NULL, &run,
                                    &(irb_score_consumer){drop_pairs, NULL, NULL}, &error),
                     IRB_ERROR_DEVICE);
    assert_non_null(strstr(error.message, "fake:0 failed a spot check"));
}

static void drop_scored_pairs(void *context, const irb_scored_pair *pairs, size_t count) {
    (void)context, (void)pairs, (void)count;
}

static void a_device_is_checked_though_it_has_no_part_in_the_last_pass(void **state) {
    (void)state;
    fake = (struct behaviour){.most_rows = IRB_TILE_HEIGHT};
    irb_match_options options = irb_match_defaults();
    irb_match_run run;
    assert_int_equal(irb_match_run_open(&run, few, gallery, &options,
                                        &(irb_run_options){.device = "opencl:0"}, &error),
                     IRB_OK);
    irb_pass pass = irb_pass_over(run.tiles);
    pass.brief = true;
    pass.take = drop_scored_pairs;
    assert_int_equal(irb_dispatch(&run.dispatcher, &pass, NULL, &error), IRB_OK);
    fake.lying_from_call = 1;
    assert_int_equal(irb_dispatch(&run.dispatcher, &(irb_pass){.tiles = run.tiles}, NULL, &error),
                     IRB_ERROR_DEVICE);
    assert_non_null(strstr(error.message, "fake:0 failed a spot check"));
    irb_match_run_close(&run);
}

static void an_index_stays_on_its_device(void **state) {
    (void)state;
    static irb_candidate found[2][300][TOP];
    fake = (struct behaviour){0};
    for (int i = 0; i < 2; i++) {
        irb_index *index;
        irb_run_options run = {.device = i ? "opencl:0" : "cpu"};
        assert_int_equal(irb_index_create(few, NULL, &run, &index, NULL), IRB_OK);
        assert_int_equal(irb_index_search(index, probes, TOP, NULL, found[i][0], NULL), IRB_OK);
        assert_int_equal(irb_index_add(index, gallery, NULL), IRB_OK);
        assert_int_equal(irb_index_search(index, probes, TOP, NULL, found[i][0], NULL), IRB_OK);
        irb_index_free(index);
    }
    assert_int_equal(fake.begun, 2);
    assert_memory_equal(found[0], found[1], sizeof found[0]);
}

int main(void) {
    gallery = random_gallery(2 * IRB_TILE_WIDTH + 100, 1);
    probes = random_gallery(300, 2);
    few = random_gallery(700, 3);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cpu_works_beside_gpus_and_outlives_them),
        cmocka_unit_test(a_device_that_is_lost_midway_delivers_nothing_twice),
        cmocka_unit_test(a_pause_does_not_hide_the_loss_of_the_last_device),
        cmocka_unit_test(a_tile_that_is_refused_comes_back_smaller),
        cmocka_unit_test(a_device_need_not_lower_the_cutoffs_of_searches),
        cmocka_unit_test(a_device_that_gives_wrong_results_ends_the_run),
        cmocka_unit_test(a_pass_for_scores_ends_with_a_check),
        cmocka_unit_test(a_device_is_checked_though_it_has_no_part_in_the_last_pass),
        cmocka_unit_test(an_index_stays_on_its_device),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
