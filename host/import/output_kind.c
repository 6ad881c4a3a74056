#include "import/output_kind.h"

#include <jansson.h>
#include <sys/stat.h>
#include <unistd.h>

#include "files/folder.h"
#include "files/npz.h"

/* Extensions that promise a format. Any other, such as .ckpt or .3, may name any output. */
static const char formats[] =
    ".npz .npy .json .jsonl .csv .tsv .txt .html .htm .tex .md .xml .yaml .yml .pdf .ps .eps .svg "
    ".png .jpg .jpeg .bmp .tif .tiff .pgm .gif .doc .docx .xls .xlsx .ods .mat .h5 .hdf5 .pkl "
    ".pickle .parquet .feather .db .sqlite .zip .tar .gz .bz2 .xz .zst";

/* What later runs read back, and so must not be lost to a slip of the name. */
typedef enum { OTHER, GALLERY, PART, MODEL } stored;
static const char *const stored_names[] = {
    [GALLERY] = "a gallery", [PART] = "a part or checkpoint", [MODEL] = "a model"};

static const struct {
    const char *name, *format;
    const char *extensions; /* the usual one first */
    stored stored;
} kinds[] = {
    [IRB_OUTPUT_GALLERY] = {"a gallery", "NumPy's .npz", ".npz", GALLERY},
    [IRB_OUTPUT_PART] = {"a part for 'irisbatch merge'", "NumPy's .npz", ".npz", PART},
    [IRB_OUTPUT_CHECKPOINT] = {"a checkpoint", "NumPy's .npz", ".npz", PART},
    [IRB_OUTPUT_MODEL] = {"a model", "JSON", ".json .txt", MODEL},
    [IRB_OUTPUT_CSV] = {"a table", "CSV", ".csv .txt", OTHER},
    [IRB_OUTPUT_MATRIX] = {"a matrix", "NumPy's .npy", ".npy", OTHER},
    [IRB_OUTPUT_SCORE_LIST] = {"a list of scores", "plain text", ".txt", OTHER},
    [IRB_OUTPUT_REPORT] = {"a report", "HTML", ".html .htm", OTHER},
    [IRB_OUTPUT_PAPER_TABLE] = {"a table", "LaTeX or CSV", ".tex .csv", OTHER},
};

/* For the mistakes that have a likely aim. */
static const char *hint(const char *path, irb_output_kind kind) {
    if (kind == IRB_OUTPUT_PART && irb_path_has_extension(path, ".json .txt"))
        return " (to keep the result, redirect what is printed, with --json for JSON)";
    if (kind == IRB_OUTPUT_PART && irb_path_has_extension(path, ".csv"))
        return " (for each pair's score, use --scores)";
    if (kind == IRB_OUTPUT_REPORT && irb_path_has_extension(path, ".pdf"))
        return " (a browser prints it to PDF)";
    return "";
}

static irb_status check_name(const char *path, irb_output_kind kind, irb_error *error) {
    const char *extensions = kinds[kind].extensions;
    if (!irb_path_has_extension(path, formats) || irb_path_has_extension(path, extensions))
        return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_USAGE,
                    "%s would not be a %s file: %s is written as %s. End its name in %.*s%s", path,
                    irb_path_extension(path), kinds[kind].name, kinds[kind].format,
                    (int)strcspn(extensions, " "), extensions, hint(path, kind));
}

static stored identify(const char *path) {
    g_autoptr(irb_npz) npz = NULL;
    if (irb_npz_open(path, &npz, NULL) == IRB_OK)
        return irb_npz_has(npz, "next_tile") ? PART : irb_npz_has(npz, "codes") ? GALLERY : OTHER;
    json_auto_t *json = json_load_file(path, 0, NULL);
    bool is_model = json_object_get(json, "sigma") && json_object_get(json, "format_version");
    return is_model ? MODEL : OTHER;
}

static irb_status check_old_file(const char *path, irb_output_kind kind, irb_error *error) {
    stored old = identify(path);
    if (old == kinds[kind].stored) return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_USAGE,
                    "%s is %s, and %s would replace it; choose another name, or remove it first",
                    path, old == OTHER ? "a file of another kind" : stored_names[old],
                    kinds[kind].name);
}

/* A run killed while it overwrote its only checkpoint would lose all its work, and only a file's
 * owner can make it private. */
static irb_status check_pinned(const char *path, irb_output_kind kind, uid_t owner,
                               irb_error *error) {
    bool is_ours = geteuid() == 0 || geteuid() == owner;
    const char *cause = kind == IRB_OUTPUT_CHECKPOINT            ? "cannot be replaced in one step"
                        : kind == IRB_OUTPUT_GALLERY && !is_ours ? "belongs to another user"
                                                                 : NULL;
    if (!cause) return IRB_OK;
    return IRB_FAIL(error, IRB_ERROR_OUTPUT,
                    "cannot keep %s in %s, which %s; if it is mounted, mount its folder instead",
                    kinds[kind].name, path, cause);
}

irb_status irb_output_check_kind(const char *path, irb_output_kind kind, irb_error *error) {
    if (irb_output_is_stream(path)) return IRB_OK;
    IRB_TRY(check_name(path, kind, error));
    struct stat file;
    if (stat(path, &file) != 0) return IRB_OK;
    if (irb_output_is_pinned(path)) IRB_TRY(check_pinned(path, kind, file.st_uid, error));
    return file.st_size ? check_old_file(path, kind, error) : IRB_OK;
}
