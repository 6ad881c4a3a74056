/* Model files give back exactly what was saved, and damage is refused by name. */
#include <glib.h>
#include <glib/gstdio.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#include "irisbatch.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(irb_model, irb_model_free)

static const char by_hand[] =
    "{\"format_version\": 1, \"geometry\": {\"planes\": 2, \"rings\": 10, \"angles\": 512},\n"
    " \"shifts\": 8.0, \"baseline\": 0.6, \"sigma\": 1.6, \"residual_min\": 0,\n"
    " \"residual_max\": 1, \"training_eyes\": [\"b\", 17, \"a\"]}";

static int make_file(void **path) {
    return g_close(g_file_open_tmp("model-XXXXXX.json", (char **)path, NULL), NULL) ? 0 : -1;
}

static int remove_file(void **path) {
    int failed = g_remove(*path);
    g_free(*path);
    return failed;
}

static void every_number_comes_back_exactly(void **path) {
    irb_model saved = {.shape = {3, 5, 7},
                       .shifts = 1,
                       .baseline = 0.1 + 0.2,
                       .sigma = nextafter(1.6, 2),
                       .residual_min = 1e-300,
                       .residual_max = 1.0 / 3,
                       .has_learned = true,
                       .bias = -M_PI,
                       .weights = {M_E, -M_SQRT2, 0, 1e-17, 1279.9999999999998, 7},
                       .profile = (double[]){M_LN2, 2.0 / 3, NAN},
                       .training_eyes = (char *[]){"\"=</script>\n", "\xc3\xa9"},
                       .training_eye_count = 2,
                       .genuine_pairs = 12,
                       .impostor_pairs = 5000000000};
    g_autoptr(irb_model) loaded = NULL;
    assert_int_equal(irb_model_save(&saved, *path, NULL), IRB_OK);
    assert_int_equal(irb_model_load(*path, &loaded, NULL), IRB_OK);
    assert_memory_equal(&loaded->shape, &saved.shape, sizeof saved.shape);
    assert_true(loaded->shifts == 1 && loaded->has_learned && loaded->bias == saved.bias);
    assert_true(loaded->baseline == saved.baseline && loaded->sigma == saved.sigma);
    assert_true(loaded->residual_min == saved.residual_min);
    assert_true(loaded->residual_max == saved.residual_max);
    assert_memory_equal(loaded->weights, saved.weights, sizeof saved.weights);
    assert_memory_equal(loaded->profile, saved.profile, 2 * sizeof(double));
    assert_true(isnan(loaded->profile[2]));
    assert_true(loaded->genuine_pairs == 12 && loaded->impostor_pairs == 5000000000);
    assert_int_equal(loaded->training_eye_count, 2);
    for (int i = 0; i < 2; i++)
        assert_string_equal(loaded->training_eyes[i], saved.training_eyes[i]);

    saved.sigma = NAN;
    assert_int_equal(irb_model_save(&saved, *path, NULL), IRB_ERROR_OUTPUT);
}

static void a_model_written_by_hand_loads(void **path) {
    g_autofree char *marked = g_strconcat("\xef\xbb\xbf", by_hand, NULL);
    assert_true(g_file_set_contents(*path, marked, -1, NULL));
    g_autoptr(irb_model) model = NULL;
    assert_int_equal(irb_model_load(*path, &model, NULL), IRB_OK);
    assert_true(model->shifts == 8 && model->sigma == 1.6 && model->residual_max == 1);
    assert_true(!model->has_learned && !model->profile);
    assert_int_equal(model->training_eye_count, 3);
    assert_string_equal(model->training_eyes[0], "17");
    assert_string_equal(model->training_eyes[2], "b");
}

static void the_sample_of_version_1_loads(void **path) {
    (void)path;
    g_autoptr(irb_model) model = NULL;
    assert_int_equal(irb_model_load("tests/samples/model-v1.json", &model, NULL), IRB_OK);
    assert_true(model->shape.angles == 128 && model->baseline == 0.60124 && model->has_learned);
    assert_string_equal(model->training_eyes[19], "synthetic-000019");
}

static void assert_refused(const char *path, const char *text, size_t length, const char *cause) {
    g_remove(path); /* replacing a file would wait for the disk */
    assert_true(g_file_set_contents(path, text, length, NULL));
    irb_model *model;
    irb_error error;
    assert_int_equal(irb_model_load(path, &model, &error), IRB_ERROR_INPUT);
    assert_null(model);
    if (!g_str_has_prefix(error.message, path) || !strstr(error.message, cause))
        fail_msg("expected '%s' in '%s'", cause, error.message);
}

static void damage_is_refused_by_name(void **path) {
    static const struct {
        const char *before, *after, *cause;
    } edits[] = {
        {"version\": 1", "version\": 2", "format_version is 2"},
        {"format_version", "version", "'format_version' is missing"},
        {"geometry", "shape", "'geometry' is missing"},
        {"512", "1048576", "past the limit"},
        {"\"rings\": 10", "\"rings\": 0", "'rings'"},
        {"8.0", "8.5", "'shifts'"},
        {"8.0", "257", "'shifts'"},
        {"0.6", "60", "'baseline'"},
        {"1.6", "\"1.6\"", "'sigma' must be a number"},
        {"1.6", "0", "'sigma'"},
        {"1.6", "NaN", "line 2"},
        {"1.6", "1e999", "line 2"},
        {"1.6", "1.6, \"sigma\": 2", "duplicate"},
        {"max\": 1", "max\": 0", "'residual_max'"},
        {"17", "null", "'training_eyes'"},
        {"1.6", "1.6, \"learned\": {\"bias\": 1}", "'least' is missing"},
        {"1.6", "1.6, \"profile\": [1]", "'profile'"},
        {"1.6", "1.6, \"genuine_pairs\": -1", "'genuine_pairs'"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        g_autoptr(GString) text = g_string_new(by_hand);
        assert_int_equal(g_string_replace(text, edits[i].before, edits[i].after, 1), 1);
        assert_refused(*path, text->str, text->len, edits[i].cause);
    }
    for (size_t length = 0; length < strlen(by_hand); length++)
        assert_refused(*path, by_hand, length, "damaged");
    assert_refused(*path, "[1]", 3, "'format_version' is missing");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_number_comes_back_exactly),
        cmocka_unit_test(a_model_written_by_hand_loads),
        cmocka_unit_test(the_sample_of_version_1_loads),
        cmocka_unit_test(damage_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, make_file, remove_file);
}
