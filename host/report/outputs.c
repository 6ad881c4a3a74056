/* A run's outputs, checked against each other and against its inputs. */
#include "report/outputs.h"

#include <string.h>
#include <sys/stat.h>

#include "files/folder.h"
#include "import/import.h"
#include "import/output_kind.h"
#include "irisbatch/evaluate.h"
#include "match/comparators.h"

/* No template is read from these, so a report or table kept beside the templates can be redone.
 * A .csv may hold templates too, but then its first line has bits where ours have headings. */
static bool is_result(const char *path) {
    if (!irb_path_has_extension(path, ".csv"))
        return irb_path_has_extension(path, ".html .svg .tex");
    char line[512];
    FILE *file = fopen(path, "re");
    if (!file) return false;
    bool headed = !fgets(line, sizeof line, file) ||
                  (g_ascii_isalpha(*line) && !strpbrk(line, "01") && !strstr(line, "True"));
    fclose(file);
    return headed;
}

/* Whether reading `input` reads the file `output`. */
static bool reads(const char *input, const irb_load_options *options, const char *output) {
    if (!g_file_test(input, G_FILE_TEST_IS_DIR)) {
        g_autofree char *mask = options ? irb_import_mask_of(input, options) : NULL;
        return irb_same_file(input, output) || (mask && irb_same_file(mask, output));
    }
    g_auto(irb_folder) folder = {0};
    if (irb_folder_list(&folder, input, NULL) != IRB_OK) return false; /* loading it will say why */
    struct stat target, file;
    if (stat(output, &target) != 0) return false;
    for (size_t i = 0; i < folder.count; i++) {
        g_autofree char *path = irb_folder_path(&folder, folder.files[i]);
        if (stat(path, &file) == 0 && file.st_ino == target.st_ino && irb_same_file(path, output) &&
            !is_result(path))
            return true;
    }
    return false;
}

static irb_status check_spares(const char *output, const char *const *inputs, size_t count,
                               const irb_load_options *options, irb_error *error) {
    if (!g_file_test(output, G_FILE_TEST_IS_REGULAR)) return IRB_OK;
    for (size_t i = 0; i < count; i++)
        if (inputs[i] && reads(inputs[i], options, output))
            return IRB_FAIL(error, IRB_ERROR_USAGE,
                            "writing %s would replace %sthe input %s; choose another name", output,
                            irb_same_file(inputs[i], output) ? "" : "a file of ", inputs[i]);
    return IRB_OK;
}

/* The paths from `first_plot` on are in a folder that is known to take new files. */
static irb_status check_files(const GPtrArray *paths, size_t first_plot, const char *const *inputs,
                              size_t input_count, const irb_load_options *options,
                              irb_error *error) {
    const char *const *files = (const char *const *)paths->pdata;
    const char *named[] = {options ? options->labels : NULL, options ? options->masks : NULL,
                           options ? options->circles : NULL};
    g_autoptr(GHashTable) targets = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < paths->len; i++) {
        if (i < first_plot || lstat(files[i], &(struct stat){0}) == 0) {
            IRB_TRY(check_spares(files[i], inputs, input_count, options, error));
            IRB_TRY(check_spares(files[i], named, G_N_ELEMENTS(named), NULL, error));
            IRB_TRY(irb_output_check_writable(files[i], error));
        }
        char *identity = irb_output_identity(files[i]);
        const char *earlier = identity ? g_hash_table_lookup(targets, identity) : NULL;
        if (identity) g_hash_table_insert(targets, identity, paths->pdata[i]);
        if (earlier)
            return IRB_FAIL(error, IRB_ERROR_USAGE,
                            "the outputs %s and %s are one file; give each its own", earlier,
                            files[i]);
    }
    return IRB_OK;
}

/* Takes over `name`. */
static void add_plot(GPtrArray *paths, const char *folder, char *name) {
    g_ptr_array_add(paths, g_strdup_printf("%s/%s.svg", folder, name));
    g_ptr_array_add(paths, g_strdup_printf("%s/%s.csv", folder, name));
    g_free(name);
}

/* All that any report may write there. */
static void list_plots(const char *folder, GPtrArray *paths) {
    static const char *const names[] = {
        "det",           "roc",    "unshifted",     "binomial",  "binomial-log", "best-shifts",
        "shift-profile", "cmc",    "coupling",      "distances", "match-rate",   "match-rate-zoom",
        "seed-bits",     "attack", "attack-source", "rejection", "scores",       "scores-log"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) add_plot(paths, folder, g_strdup(names[i]));
    for (int s = 1; s <= IRB_MAX_SYSTEMS; s++) {
        add_plot(paths, folder, g_strdup_printf("scores-%d", s));
        add_plot(paths, folder, g_strdup_printf("scores-%d-log", s));
    }
    for (int i = 1; i <= IRB_MAX_BREAKDOWNS; i++) {
        add_plot(paths, folder, g_strdup_printf("by-%d-det", i));
        add_plot(paths, folder, g_strdup_printf("by-%d-fmr", i));
    }
    for (int c = 0; irb_comparator_name(c); c++) {
        add_plot(paths, folder, g_strdup_printf("scores-%s", irb_comparator_name(c)));
        add_plot(paths, folder, g_strdup_printf("scores-%s-log", irb_comparator_name(c)));
    }
}

irb_status irb_outputs_prepare(const irb_outputs *to, const char *const *inputs, size_t input_count,
                               const irb_load_options *options, irb_new_folders *folders,
                               irb_error *error) {
    const char *pictures[] = {to->pictures, to->masks, to->textures, to->overlays, to->stages};
    for (size_t i = 0; i < G_N_ELEMENTS(pictures); i++)
        if (pictures[i]) IRB_TRY(irb_new_folders_add(folders, pictures[i], IRB_PRIVATE, error));
    if (to->plots) IRB_TRY(irb_new_folders_add(folders, to->plots, IRB_ORDINARY, error));

    const struct {
        const char *path;
        irb_output_kind kind;
    } files[] = {
        {to->gallery, IRB_OUTPUT_GALLERY},
        {to->model, IRB_OUTPUT_MODEL},
        {to->circles, IRB_OUTPUT_CSV},
        {to->scores, IRB_OUTPUT_CSV},
        {to->matrix, IRB_OUTPUT_MATRIX},
        {to->matches, IRB_OUTPUT_CSV},
        {to->bob, IRB_OUTPUT_SCORE_LIST},
        {to->pyeer_genuine, IRB_OUTPUT_SCORE_LIST},
        {to->pyeer_impostor, IRB_OUTPUT_SCORE_LIST},
        {to->candidates, IRB_OUTPUT_CSV},
        {to->clusters, IRB_OUTPUT_CSV},
        {to->part, IRB_OUTPUT_PART},
        {to->checkpoint, IRB_OUTPUT_CHECKPOINT},
        {to->report, IRB_OUTPUT_REPORT},
        {to->table, IRB_OUTPUT_PAPER_TABLE},
    };
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        if (files[i].path) g_ptr_array_add(paths, g_strdup(files[i].path));
    size_t first_plot = paths->len;
    if (to->plots) list_plots(to->plots, paths);
    IRB_TRY(check_files(paths, first_plot, inputs, input_count, options, error));
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        if (files[i].path) IRB_TRY(irb_output_check_kind(files[i].path, files[i].kind, error));
    return IRB_OK;
}

irb_status irb_outputs_check(const irb_outputs *outputs, const char *const *inputs,
                             size_t input_count, const irb_load_options *options,
                             irb_error *error) {
    g_auto(irb_new_folders) folders = {0};
    return irb_outputs_prepare(outputs, inputs, input_count, options, &folders, error);
}
