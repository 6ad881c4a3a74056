/* A job's outputs, checked against each other and against its inputs. */
#include "irisbatch/outputs.h"

#include <string.h>
#include <sys/stat.h>

#include "files/folder.h"
#include "files/output.h"
#include "import/import.h"
#include "import/output_kind.h"
#include "irisbatch/evaluate.h"
#include "report/groups.h"
#include "report/plot/results.h"

struct irb_outputs {
    irb_new_folders folders;
};

typedef struct {
    const char *const *paths;
    size_t count;
    const irb_load_options *options;
} input_list;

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

static irb_status check_spares(const char *output, input_list inputs, irb_error *error) {
    if (!g_file_test(output, G_FILE_TEST_IS_REGULAR)) return IRB_OK;
    for (size_t i = 0; i < inputs.count; i++) {
        const char *input = inputs.paths[i];
        if (input && reads(input, inputs.options, output))
            return IRB_FAIL(error, IRB_ERROR_USAGE,
                            "writing %s would replace %sthe input %s; choose another name", output,
                            irb_same_file(input, output) ? "" : "a file of ", input);
    }
    return IRB_OK;
}

static irb_status check_files(const char *const *files, size_t count, input_list inputs,
                              irb_error *error) {
    const irb_load_options *options = inputs.options;
    const char *named[] = {options ? options->labels : NULL, options ? options->masks : NULL,
                           options ? options->circles : NULL};
    for (size_t i = 0; i < count; i++) {
        if (!files[i]) continue;
        IRB_TRY(check_spares(files[i], inputs, error));
        IRB_TRY(check_spares(files[i], (input_list){named, G_N_ELEMENTS(named), NULL}, error));
        IRB_TRY(irb_output_check_writable(files[i], error));
        for (size_t j = 0; j < i; j++)
            if (files[j] && irb_output_same_target(files[j], files[i]))
                return IRB_FAIL(error, IRB_ERROR_USAGE,
                                "the outputs %s and %s are one file; give each its own", files[j],
                                files[i]);
    }
    return IRB_OK;
}

static void add_paths(GPtrArray *paths, const char *folder, const char *name) {
    g_ptr_array_add(paths, g_strdup_printf("%s/%s.svg", folder, name));
    g_ptr_array_add(paths, g_strdup_printf("%s/%s.csv", folder, name));
}

static void list_plots(const char *folder, GPtrArray *paths) {
    static const char *const names[] = {
        "det",           "roc",    "unshifted",     "binomial",  "binomial-log", "best-shifts",
        "shift-profile", "cmc",    "coupling",      "distances", "match-rate",   "match-rate-zoom",
        "seed-bits",     "attack", "attack-source", "rejection"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) add_paths(paths, folder, names[i]);
    add_paths(paths, folder, "scores");
    add_paths(paths, folder, "scores-log");
    for (int s = 1; s <= IRB_MAX_SYSTEMS; s++) {
        add_paths(paths, folder, irb_scores_plot_name(irb_count_figure(s).text, IRB_LINEAR).text);
        add_paths(paths, folder, irb_scores_plot_name(irb_count_figure(s).text, IRB_LOG).text);
    }
    for (int i = 0; i < IRB_MAX_BREAKDOWNS; i++) {
        add_paths(paths, folder, irb_breakdown_plot_name(i, "det").text);
        add_paths(paths, folder, irb_breakdown_plot_name(i, "fmr").text);
    }
    for (int c = 0; irb_comparator_name(c); c++) {
        add_paths(paths, folder, irb_scores_plot_name(irb_comparator_name(c), IRB_LINEAR).text);
        add_paths(paths, folder, irb_scores_plot_name(irb_comparator_name(c), IRB_LOG).text);
    }
}

static bool is_folder(irb_output_kind kind) {
    return kind == IRB_OUTPUT_PLOTS || kind == IRB_OUTPUT_PICTURES;
}

/* Makes the output if it is a folder, and lists the files that it will write, where known. */
static irb_status add_output(irb_output_path output, irb_new_folders *folders, GPtrArray *files,
                             irb_error *error) {
    if ((unsigned)output.kind > IRB_OUTPUT_PICTURES)
        return IRB_FAIL(error, IRB_ERROR_USAGE, "%d is no kind of output", output.kind);
    if (!is_folder(output.kind)) {
        g_ptr_array_add(files, g_strdup(output.path));
        return IRB_OK;
    }
    bool plots = output.kind == IRB_OUTPUT_PLOTS;
    IRB_TRY(irb_new_folders_add(folders, output.path, plots ? IRB_ORDINARY : IRB_PRIVATE, error));
    if (plots) list_plots(output.path, files);
    return IRB_OK;
}

static irb_status prepare(const irb_output_path *outputs, size_t count, input_list inputs,
                          irb_new_folders *folders, irb_error *error) {
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < count; i++)
        if (outputs[i].path) IRB_TRY(add_output(outputs[i], folders, files, error));
    IRB_TRY(check_files((const char *const *)files->pdata, files->len, inputs, error));
    for (size_t i = 0; i < count; i++)
        if (outputs[i].path && !is_folder(outputs[i].kind))
            IRB_TRY(irb_output_check_kind(outputs[i].path, outputs[i].kind, error));
    return IRB_OK;
}

irb_status irb_outputs_prepare(const irb_output_path *outputs, size_t output_count,
                               const char *const *inputs, size_t input_count,
                               const irb_load_options *options, irb_outputs **prepared,
                               irb_error *error) {
    irb_outputs *made = g_new0(irb_outputs, 1);
    irb_status status = prepare(outputs, output_count, (input_list){inputs, input_count, options},
                                &made->folders, error);
    if (prepared) *prepared = status == IRB_OK ? g_steal_pointer(&made) : NULL;
    irb_outputs_free(made);
    return status;
}

void irb_outputs_free(irb_outputs *prepared) {
    if (!prepared) return;
    irb_new_folders_clear(&prepared->folders);
    g_free(prepared);
}
