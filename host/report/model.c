/* A model as JSON, which is also its file, and as text. */
#include "report/model.h"

#include "gallery/gallery.h"
#include "report/json.h"
#include "report/text.h"

const char *const irb_feature_names[IRB_FEATURES] = {
    [IRB_FEATURE_LEAST] = "least",       [IRB_FEATURE_GREATEST] = "greatest",
    [IRB_FEATURE_MEAN] = "mean",         [IRB_FEATURE_SPREAD] = "spread",
    [IRB_FEATURE_AT_LIMIT] = "at_limit", [IRB_FEATURE_GAUSSFIT] = "gaussfit",
};

/* `value`, unless building it failed: then NULL, which fails whatever it is packed into. */
static json_t *unless_failed(json_t *value, int failed) {
    if (!failed) return value;
    json_decref(value);
    return NULL;
}

static json_t *eyes_json(const irb_model *model) {
    json_t *eyes = json_array();
    int failed = 0;
    for (size_t i = 0; i < model->training_eye_count; i++)
        failed |= json_array_append_new(eyes, json_string(model->training_eyes[i]));
    return unless_failed(eyes, failed);
}

static json_t *profile_json(const irb_model *model) {
    if (!model->profile) return json_null();
    json_t *profile = json_array();
    int failed = 0;
    for (int i = 0; i <= 2 * model->shifts; i++)
        failed |= json_array_append_new(profile, irb_json_figure(model->profile[i]));
    return unless_failed(profile, failed);
}

static json_t *learned_json(const irb_model *model) {
    if (!model->has_learned) return json_null();
    json_t *learned = json_pack("{sf}", "bias", model->bias);
    int failed = 0;
    for (int i = 0; i < IRB_FEATURES; i++)
        failed |= json_object_set_new(learned, irb_feature_names[i], json_real(model->weights[i]));
    return unless_failed(learned, failed);
}

char *irb_model_json(const irb_model *model) {
    /* clang-format off */
    json_t *root = json_pack("{si s{si si si} si sf sf sf sf so so sI sI so}",
        "format_version", IRB_MODEL_VERSION,
        "geometry", "planes", model->shape.planes, "rings", model->shape.rings,
                    "angles", model->shape.angles,
        "shifts", model->shifts,
        "baseline", model->baseline,
        "sigma", model->sigma,
        "residual_min", model->residual_min,
        "residual_max", model->residual_max,
        "learned", learned_json(model),
        "profile", profile_json(model),
        "genuine_pairs", (json_int_t)model->genuine_pairs,
        "impostor_pairs", (json_int_t)model->impostor_pairs,
        "training_eyes", eyes_json(model));
    /* clang-format on */
    char *text = json_dumps(root, JSON_INDENT(2) | JSON_REAL_PRECISION(17)); /* exact */
    json_decref(root);
    return text;
}

char *irb_model_text(const irb_model *model) {
    GString *text = g_string_new(NULL);
    g_string_append_printf(text, "Trained on  %zu eyes: %s genuine and %s impostor pairs\n",
                           model->training_eye_count, irb_count_figure(model->genuine_pairs).text,
                           irb_count_figure(model->impostor_pairs).text);
    g_string_append_printf(text, "Templates   " IRB_SHAPE_FORMAT ", %d shifts each way\n",
                           IRB_SHAPE_VALUES(model->shape), model->shifts);
    g_string_append_printf(text, "Gaussian    baseline %.5f, sigma %.4f\n", model->baseline,
                           model->sigma);
    g_string_append_printf(text, "Residuals   %.6f to %.6f\n", model->residual_min,
                           model->residual_max);
    if (model->has_learned) {
        g_string_append_printf(text, "Learned     bias %.2f", model->bias);
        for (int i = 0; i < IRB_FEATURES; i++)
            g_string_append_printf(text, ", %s %.2f", irb_feature_names[i], model->weights[i]);
        g_string_append_c(text, '\n');
    }
    return irb_text_finish(text);
}
