/* A model as JSON, which is also its file. */
#include <jansson.h>
#include <math.h>
#include <string.h>

#include "files/output.h"
#include "import/output_kind.h"
#include "match/settings.h"
#include "model/file.h"

const char *const irb_feature_names[IRB_FEATURES] = {
    [IRB_FEATURE_LEAST] = "least",       [IRB_FEATURE_GREATEST] = "greatest",
    [IRB_FEATURE_MEAN] = "mean",         [IRB_FEATURE_SPREAD] = "spread",
    [IRB_FEATURE_AT_LIMIT] = "at_limit", [IRB_FEATURE_GAUSSFIT] = "gaussfit",
};

/* These three give NULL if an item has no JSON, and that fails whatever it is packed into. */
static json_t *eyes_json(const irb_model *model) {
    json_auto_t *eyes = json_array();
    for (size_t i = 0; i < model->training_eye_count; i++)
        if (json_array_append_new(eyes, json_string(model->training_eyes[i]))) return NULL;
    return json_incref(eyes);
}

static json_t *profile_json(const irb_model *model) {
    if (!model->profile) return json_null();
    json_auto_t *profile = json_array();
    for (int i = 0; i <= 2 * model->shifts; i++) {
        double mean = model->profile[i];
        if (json_array_append_new(profile, isnan(mean) ? json_null() : json_real(mean)))
            return NULL;
    }
    return json_incref(profile);
}

static json_t *learned_json(const irb_model *model) {
    if (!model->has_learned) return json_null();
    json_auto_t *learned = json_pack("{sf}", "bias", model->bias);
    for (int i = 0; i < IRB_FEATURES; i++)
        if (json_object_set_new(learned, irb_feature_names[i], json_real(model->weights[i])))
            return NULL;
    return json_incref(learned);
}

char *irb_model_json(const irb_model *model) {
    /* clang-format off */
    json_auto_t *root = json_pack("{si s{si si si} si so ss? ss? sf sf sf sf so so sI sI so}",
        "format_version", IRB_MODEL_VERSION,
        "geometry", "planes", model->shape.planes, "rings", model->shape.rings,
                    "angles", model->shape.angles,
        "shifts", model->shifts,
        "min_bits", model->min_bits ? json_integer(model->min_bits) : json_null(),
        "rotate", model->min_bits ? irb_rotation_name(model->rotation) : NULL,
        "origin", model->origin,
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
    return json_dumps(root, JSON_INDENT(2) | JSON_REAL_PRECISION(17)); /* exact */
}

irb_status irb_model_save(const irb_model *model, const char *path, irb_error *error) {
    IRB_TRY(irb_output_check_kind(path, IRB_OUTPUT_MODEL, error));
    g_autofree char *json = irb_model_json(model);
    if (!json)
        return IRB_FAIL(error, IRB_ERROR_OUTPUT,
                        "cannot write %s: the model's numbers must be finite and its labels UTF-8",
                        path);
    g_autofree char *text = g_strconcat(json, "\n", NULL);
    return irb_output_save(path, IRB_ORDINARY, text, strlen(text), error);
}
