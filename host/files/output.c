#define _GNU_SOURCE /* O_TMPFILE */
#include "files/output.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "files/folder.h"
#include "import/foreign.h"

enum { MAX_LINKS = 40 };

static bool same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* The descriptor of standard output or error if `path` is where it goes, else -1. */
static int standard_stream(const char *path) {
    struct stat file, stream;
    if (stat(path, &file) != 0) return -1;
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fstat(descriptor, &stream) == 0 && same_file(&file, &stream)) return descriptor;
    return -1;
}

static bool written_in_place(const char *path) {
    struct stat file;
    return stat(path, &file) == 0 && (!S_ISREG(file.st_mode) || standard_stream(path) >= 0);
}

/* Unlike realpath(), also follows a link to a file that is yet to be made. */
static char *follow_links(const char *path) {
    char *target = g_strdup(path);
    for (int depth = 0; depth < MAX_LINKS; depth++) {
        g_autofree char *link = g_file_read_link(target, NULL);
        if (!link) break;
        g_autofree char *folder = g_path_get_dirname(target);
        g_free(target);
        target = g_path_is_absolute(link) ? g_strdup(link) : g_build_filename(folder, link, NULL);
    }
    return target;
}

static char *temporary_name(const char *target) {
    g_autofree char *folder = g_path_get_dirname(target);
    g_autofree char *unique = g_uuid_string_random();
    return g_strdup_printf("%s/.irisbatch-%s", folder, unique);
}

/* A new file beside `target`. Where the file system allows it has no name, so that not even
 * SIGKILL leaves it behind. */
static int create_beside(const char *target, mode_t mode, char **name) {
    g_autofree char *folder = g_path_get_dirname(target);
    if (access("/proc/self/fd", X_OK) == 0) {
        int descriptor = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
        if (descriptor >= 0) return descriptor;
    }
    *name = temporary_name(target);
    return open(*name, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
}

static int open_in_place(const char *path, irb_access privacy) {
    int stream = standard_stream(path);
    if (stream < 0) return open(path, O_WRONLY | O_CLOEXEC);
    struct stat file;
    if (privacy == IRB_PRIVATE && fstat(stream, &file) == 0 && S_ISREG(file.st_mode))
        fchmod(stream, 0600);
    return fcntl(stream, F_DUPFD_CLOEXEC, 0);
}

static int open_replacement(irb_output *output, irb_access privacy) {
    output->target = follow_links(output->path);
    struct stat old;
    bool exists = stat(output->target, &old) == 0;
    if (exists ? access(output->target, W_OK) != 0 : errno != ENOENT) return -1;
    mode_t mode = privacy == IRB_PRIVATE ? 0600 : 0666;
    int descriptor = create_beside(output->target, exists ? 0600 : mode, &output->temporary);
    if (descriptor >= 0 && exists && privacy == IRB_ORDINARY)
        fchmod(descriptor, old.st_mode & mode);
    return descriptor;
}

static FILE *stream_of(int descriptor, const char *mode) {
    FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, mode);
    if (!stream && descriptor >= 0) close(descriptor);
    return stream;
}

irb_status irb_output_open(irb_output *output, const char *path, irb_access access,
                           irb_error *error) {
    *output = (irb_output){0};
    if (!*path) return IRB_FAIL(error, IRB_ERROR_USAGE, "an output's file name is empty");
    output->path = g_strdup(path);
    int descriptor =
        written_in_place(path) ? open_in_place(path, access) : open_replacement(output, access);
    if ((output->stream = stream_of(descriptor, "wb"))) return IRB_OK;
    irb_status status = IRB_WRITE_FAILED(error, path);
    irb_output_discard(output);
    return status;
}

irb_status irb_output_status(const irb_output *output, irb_error *error) {
    return ferror(output->stream) ? IRB_WRITE_FAILED(error, output->path) : IRB_OK;
}

irb_status irb_output_write(irb_output *output, const void *bytes, size_t size, irb_error *error) {
    if (size) fwrite(bytes, 1, size, output->stream);
    return irb_output_status(output, error);
}

static bool give_temporary_name(irb_output *output) {
    g_autofree char *handle = g_strdup_printf("/proc/self/fd/%d", fileno(output->stream));
    output->temporary = temporary_name(output->target);
    return linkat(AT_FDCWD, handle, AT_FDCWD, output->temporary, AT_SYMLINK_FOLLOW) == 0;
}

/* Makes a rename survive a power cut. Some file systems cannot, and the file is whole anyway. */
static void sync_folder_of(const char *path) {
    g_autofree char *folder = g_path_get_dirname(path);
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0) return;
    fsync(descriptor);
    close(descriptor);
}

static bool put_in_place(irb_output *output) {
    if (fflush(output->stream) != 0 || ferror(output->stream)) return false;
    if (!output->target) return true;
    if (fsync(fileno(output->stream)) != 0) return false;
    if (!output->temporary && !give_temporary_name(output)) return false;
    if (rename(output->temporary, output->target) != 0) return false;
    g_clear_pointer(&output->temporary, g_free);
    sync_folder_of(output->target);
    return true;
}

irb_status irb_output_commit(irb_output *output, irb_error *error) {
    irb_status status = put_in_place(output) ? IRB_OK : IRB_WRITE_FAILED(error, output->path);
    irb_output_discard(output);
    return status;
}

void irb_output_discard(irb_output *output) {
    if (output->stream) fclose(output->stream);
    if (output->temporary) unlink(output->temporary);
    g_free(output->path);
    g_free(output->target);
    g_free(output->temporary);
    *output = (irb_output){0};
}

irb_status irb_output_save(const char *path, irb_access access, const void *bytes, size_t size,
                           irb_error *error) {
    g_auto(irb_output) output = {0};
    IRB_TRY(irb_output_open(&output, path, access, error));
    IRB_TRY(irb_output_write(&output, bytes, size, error));
    return irb_output_commit(&output, error);
}

irb_status irb_output_spool(const char *path, FILE **spool, irb_error *error) {
    g_autofree char *beside = written_in_place(path)
                                  ? g_build_filename(g_get_tmp_dir(), "spool", NULL)
                                  : follow_links(path);
    g_autofree char *name = NULL;
    *spool = stream_of(create_beside(beside, 0600, &name), "w+b");
    if (!*spool) return IRB_WRITE_FAILED(error, path);
    if (name) unlink(name);
    return IRB_OK;
}

static irb_status check_writable(const char *path, irb_error *error) {
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return IRB_FAIL(error, IRB_ERROR_OUTPUT, "cannot write %s: it is a folder", path);
    /* Opening a FIFO just to try it would end its reader's input. */
    if (written_in_place(path))
        return standard_stream(path) >= 0 || access(path, W_OK) == 0
                   ? IRB_OK
                   : IRB_WRITE_FAILED(error, path);
    g_auto(irb_output) trial = {0};
    return irb_output_open(&trial, path, IRB_PRIVATE, error);
}

static bool is_file(const char *path, const struct stat *file) {
    struct stat other;
    return stat(path, &other) == 0 && same_file(file, &other);
}

/* No template is read from these, so a report or table kept beside the templates can be redone. */
static bool is_result(const char *path) {
    return g_str_has_suffix(path, ".html") || g_str_has_suffix(path, ".svg") ||
           g_str_has_suffix(path, ".csv");
}

static bool holds_file(const char *input, const irb_load_options *options,
                       const struct stat *file) {
    if (!g_file_test(input, G_FILE_TEST_IS_DIR)) {
        g_autofree char *mask = options ? irb_foreign_mask_of(input, options) : NULL;
        return is_file(input, file) || (mask && is_file(mask, file));
    }
    g_auto(irb_folder) folder = {0};
    if (irb_folder_list(&folder, input, NULL) != IRB_OK) return false; /* loading it will say why */
    for (size_t i = 0; i < folder.count; i++) {
        g_autofree char *path = irb_folder_path(&folder, folder.files[i]);
        if (!is_result(path) && is_file(path, file)) return true;
    }
    return false;
}

static irb_status check_spares_inputs(const char *output, const char *const *inputs, size_t count,
                                      const irb_load_options *options, irb_error *error) {
    struct stat file;
    if (stat(output, &file) != 0 || !S_ISREG(file.st_mode)) return IRB_OK;
    for (size_t i = 0; i < count; i++)
        if (inputs[i] && holds_file(inputs[i], options, &file))
            return IRB_FAIL(error, IRB_ERROR_USAGE,
                            "writing %s would replace %sthe input %s; choose another name", output,
                            is_file(inputs[i], &file) ? "" : "a file of ", inputs[i]);
    return IRB_OK;
}

static bool same_destination(const char *a, const char *b) {
    struct stat file;
    if (stat(a, &file) == 0) return !S_ISCHR(file.st_mode) && is_file(b, &file);
    g_autofree char *target_a = follow_links(a), *target_b = follow_links(b);
    g_autofree char *name_a = g_path_get_basename(target_a),
                    *name_b = g_path_get_basename(target_b);
    g_autofree char *folder_a = g_path_get_dirname(target_a);
    g_autofree char *folder_b = g_path_get_dirname(target_b);
    return g_str_equal(name_a, name_b) && stat(folder_a, &file) == 0 && is_file(folder_b, &file);
}

irb_status irb_outputs_check(const char *const *outputs, size_t output_count,
                             const char *const *inputs, size_t input_count,
                             const irb_load_options *options, irb_error *error) {
    const char *named[] = {options ? options->labels : NULL, options ? options->masks : NULL};
    for (size_t i = 0; i < output_count; i++) {
        if (!outputs[i]) continue;
        IRB_TRY(check_spares_inputs(outputs[i], inputs, input_count, options, error));
        IRB_TRY(check_spares_inputs(outputs[i], named, G_N_ELEMENTS(named), NULL, error));
        IRB_TRY(check_writable(outputs[i], error));
        for (size_t j = 0; j < i; j++)
            if (outputs[j] && same_destination(outputs[j], outputs[i]))
                return IRB_FAIL(error, IRB_ERROR_USAGE,
                                "the outputs %s and %s are one file; give each its own", outputs[j],
                                outputs[i]);
    }
    return IRB_OK;
}
