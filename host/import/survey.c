#include "import/survey.h"

#include <string.h>

#include "base/util.h"
#include "files/image/image.h"

enum {
    MOST_FAILURES = 8, /* files that may fail to read before their family is ruled out */
    FIRST_LOOK = 32, /* sound files without a template, before the other families get their turn */
};

/* The last is for a bare name, which has none of the others. */
static const char *const code_suffixes[] = {"_code", "_tmpl", "_template", ""};
enum {
    SUFFIXES = IRB_LENGTH(code_suffixes),
    BARE = SUFFIXES - 1,
    FAMILIES = IRB_CONTAINER_KINDS * SUFFIXES
};

/* How sure it is that a family holds the templates. People keep arrays beside those of any tool. */
typedef enum evidence { NONE, BITS_ONLY, NAMED_AS_CODES, FROM_A_TOOL } evidence;

/* The files of one kind of container whose names end in one way. */
typedef struct family {
    irb_container_kind kind;
    const char *suffix;
    bool is_bare;
    GPtrArray *files;
    evidence found;
    char *example;
    irb_yield trial; /* of the example */
} family;

typedef struct survey {
    const irb_folder *folder;
    const irb_load_options *options;
    family families[FAMILIES];
    bool has_masks;
    const char *pickle;
    irb_error complaint; /* about the likeliest file that could not be read */
    int complaint_weight;
} survey;

static void survey_clear(survey *files) {
    for (family *each = files->families; each < files->families + FAMILIES; each++) {
        g_clear_pointer(&each->files, g_ptr_array_unref);
        g_free(each->example);
    }
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(survey, survey_clear)

irb_status irb_try_file(const char *path, const irb_load_options *options, const irb_format *format,
                        irb_yield *trial, irb_error *error) {
    *trial = (irb_yield){0};
    g_auto(irb_reader) reader = {0};
    IRB_TRY(irb_reader_start(&reader, options, error));
    if (format) reader.format = format;
    return irb_blame(path, irb_reader_read(&reader, path, "", trial, error), error);
}

irb_file_kind irb_mask_kind(const irb_format *format, const irb_load_options *options) {
    return (irb_file_kind){IRB_IMAGE_EXTENSIONS " .npy",
                           options->mask_suffix ? options->mask_suffix : format->mask_suffix};
}

bool irb_is_named_as_mask(const char *file, const irb_load_options *options) {
    const char *suffix = options->mask_suffix;
    if (suffix) {
        const char *rival = options->code_suffix ? options->code_suffix : "";
        return irb_path_ends(file, suffix) &&
               (strlen(suffix) > strlen(rival) || (*rival && !irb_path_ends(file, rival)));
    }
    for (int i = 0; irb_format_at(i); i++)
        if (irb_path_ends(file, irb_format_at(i)->mask_suffix)) return true;
    return false;
}

/* The user's suffix takes the place of all the usual ones. */
static void add_to_family(survey *files, irb_container_kind kind, char *file) {
    const char *given = files->options->code_suffix;
    for (int i = 0; i < SUFFIXES; i++) {
        const char *suffix = given && i != BARE ? given : code_suffixes[i];
        if (!irb_path_ends(file, suffix)) continue;
        family *own = &files->families[kind * SUFFIXES + i];
        if (!own->files) *own = (family){kind, suffix, i == BARE, .files = g_ptr_array_new()};
        g_ptr_array_add(own->files, file);
        return;
    }
}

static void sort_files(survey *files) {
    const irb_folder *folder = files->folder;
    g_autofree char *masks = irb_path_within(folder->root, files->options->masks);
    for (size_t i = 0; i < folder->count; i++) {
        char *file = folder->files[i];
        irb_container_kind kind = irb_container_kind_of(file);
        if (kind == IRB_CONTAINER_KINDS) {
            if (irb_path_is_pickle(file)) files->pickle = file;
        } else if ((masks && *masks && g_str_has_prefix(file, masks)) ||
                   irb_is_named_as_mask(file, files->options)) {
            files->has_masks = true;
        } else {
            add_to_family(files, kind, file);
        }
    }
}

static bool is_told(const irb_load_options *options) {
    return options->format || options->axes || options->shape || options->code_key;
}

static evidence weigh(const survey *files, const family *own, const irb_yield *trial) {
    const irb_load_options *options = files->options;
    if (options->code_suffix && own->is_bare && !trial->has_masks && !trial->failures) return NONE;
    if (!trial->templates) return FROM_A_TOOL;
    const irb_format *looks_like = trial->looks_like;
    if (looks_like != &irb_plain && looks_like == trial->format) return FROM_A_TOOL;
    if (!own->is_bare || trial->has_key) return NAMED_AS_CODES;
    /* A black and white picture is more often the mask of an eye image than a code. */
    bool in_doubt = own->kind == IRB_CONTAINER_IMAGE && !is_told(options) && !files->has_masks &&
                    !options->masks;
    return in_doubt ? NONE : BITS_ONLY;
}

/* Keeps the message of the file that is likeliest to be a template. A code's suffix weighs most,
 * then a container of arrays, and then being damaged rather than about something else. */
static void keep_complaint(survey *files, const family *own, const irb_yield *trial,
                           const irb_error *cause) {
    bool is_likely = own->kind != IRB_CONTAINER_TEXT && own->kind != IRB_CONTAINER_IMAGE;
    int weight = 1 + !trial->has_no_template + 2 * is_likely + 4 * (*own->suffix != '\0');
    if (weight <= files->complaint_weight) return;
    files->complaint = *cause;
    files->complaint_weight = weight;
}

/* Tries a family's files until one gives a template, or `patience` of them hold none. A failure to
 * enrol counts as evidence too, but the search goes on, since a template shows the format. */
static void try_family(survey *files, family *own, size_t patience) {
    size_t failures = 0, blanks = 0;
    for (guint i = 0; i < own->files->len && failures < MOST_FAILURES && blanks < patience; i++) {
        g_autofree char *path = irb_folder_path(files->folder, own->files->pdata[i]);
        irb_yield trial;
        irb_error cause;
        if (irb_try_file(path, files->options, NULL, &trial, &cause) != IRB_OK) {
            keep_complaint(files, own, &trial, &cause);
            bool is_blank = trial.has_no_template && own->kind != IRB_CONTAINER_IMAGE;
            ++*(is_blank ? &blanks : &failures);
            continue;
        }
        own->found = weigh(files, own, &trial);
        own->trial = trial;
        g_free(own->example);
        own->example = g_steal_pointer(&path);
        if (own->found && trial.templates) return;
        failures += !own->found;
    }
}

static bool is_better(const family *one, const family *other) {
    if (!other || one->found != other->found) return !other || one->found > other->found;
    return one->found < FROM_A_TOOL && one->files->len > other->files->len;
}

static irb_status choose(survey *files, size_t patience, const family **best, irb_error *error) {
    for (family *own = files->families; own < files->families + FAMILIES; own++) {
        if (own->files) try_family(files, own, patience);
        if (!own->found) continue;
        const irb_format *format = own->trial.format, *other = *best ? (*best)->trial.format : NULL;
        if (format && other && format != other && own->found == FROM_A_TOOL &&
            (*best)->found == FROM_A_TOOL)
            return IRB_FAIL(error, IRB_ERROR_INPUT,
                            "%s is %s, but %s is %s; choose one with --format", (*best)->example,
                            other->name, own->example, format->name);
        if (is_better(own, *best)) *best = own;
    }
    return IRB_OK;
}

static irb_status nothing_found(const survey *files, irb_error *error) {
    const char *root = files->folder->root;
    if (files->pickle) {
        g_autofree char *path = irb_folder_path(files->folder, files->pickle);
        return irb_blame(path, irb_container_read(path, NULL, NULL, error), error);
    }
    if (files->complaint_weight)
        return IRB_FAIL(error, IRB_ERROR_INPUT, "found no templates in %s: %s", root,
                        files->complaint.message);
    return IRB_FAIL(error, IRB_ERROR_INPUT,
                    "%s: found no templates; --format names their tool, and --code-suffix says how "
                    "codes are named",
                    root);
}

irb_status irb_survey_folder(const irb_folder *folder, const irb_load_options *options,
                             const irb_format **format, irb_naming *naming, irb_error *error) {
    g_auto(survey) files = {.folder = folder, .options = options};
    sort_files(&files);
    const family *best = NULL;
    IRB_TRY(choose(&files, FIRST_LOOK, &best, error));
    if (!best) IRB_TRY(choose(&files, SIZE_MAX, &best, error));
    if (!best) return nothing_found(&files, error);

    *format = best->trial.format;
    /* Files that hold their own masks need no suffix to tell them from masks. */
    bool self_contained = best->trial.has_masks || !*format;
    *naming =
        (irb_naming){.code = {irb_container_extensions(best->kind),
                              self_contained && !options->code_suffix ? "" : best->suffix},
                     .mask = self_contained ? (irb_file_kind){0} : irb_mask_kind(*format, options)};
    return IRB_OK;
}
