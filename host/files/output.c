#define _GNU_SOURCE /* O_TMPFILE, statx() and fallocate() */
#include "files/output.h"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINKS = 40 };

static bool same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool irb_same_file(const char *a, const char *b) {
    struct stat file_a, file_b;
    return stat(a, &file_a) == 0 && stat(b, &file_b) == 0 && same_file(&file_a, &file_b);
}

/* The descriptor of standard output or error if `path` is where it goes, else -1. */
static int standard_stream(const char *path) {
    struct stat file, stream;
    if (stat(path, &file) != 0) return -1;
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fstat(descriptor, &stream) == 0 && same_file(&file, &stream)) return descriptor;
    return -1;
}

bool irb_output_is_stream(const char *path) {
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

bool irb_output_is_pinned(const char *path) {
    g_autofree char *target = follow_links(path), *folder_path = g_path_get_dirname(target);
    struct statx file;
    struct stat folder;
    if (statx(AT_FDCWD, target, 0, STATX_UID, &file) != 0 || stat(folder_path, &folder) != 0)
        return false;
    uid_t user = geteuid();
    bool guarded =
        folder.st_mode & S_ISVTX && user && user != file.stx_uid && user != folder.st_uid;
    return guarded || file.stx_attributes & STATX_ATTR_MOUNT_ROOT;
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

/* The same in the temporary folder, for an output whose own folder is of no use. */
static int create_elsewhere(char **name) {
    g_autofree char *neighbour = g_build_filename(g_get_tmp_dir(), "irisbatch", NULL);
    return create_beside(neighbour, 0600, name);
}

static int open_stream(const char *path, irb_access privacy) {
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
    if (exists && irb_output_is_pinned(output->target)) {
        output->pinned = true;
        if (privacy == IRB_PRIVATE && chmod(output->target, 0600) != 0) return -1;
        return create_elsewhere(&output->temporary);
    }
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
        irb_output_is_stream(path) ? open_stream(path, access) : open_replacement(output, access);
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

/* Room is reserved first, so that a full disk leaves the old contents whole. */
static bool copy_over(int target, int source) {
    off_t size = lseek(source, 0, SEEK_END);
    if (size && fallocate(target, FALLOC_FL_KEEP_SIZE, 0, size) != 0 && errno != EOPNOTSUPP)
        return false;
    for (off_t done = 0; done < size;)
        if (sendfile(target, source, &done, size - done) <= 0) return false;
    return ftruncate(target, size) == 0 && fsync(target) == 0;
}

static bool overwrite(const irb_output *output) {
    int target = open(output->target, O_WRONLY | O_CLOEXEC);
    if (target < 0) return false;
    bool copied = copy_over(target, fileno(output->stream));
    return close(target) == 0 && copied;
}

/* All of a commit that a full disk can stop. The target is still as it was. */
static bool flush(irb_output *output) {
    if (fflush(output->stream) != 0 || ferror(output->stream)) return false;
    if (!output->target || output->pinned) return true;
    return fsync(fileno(output->stream)) == 0 && (output->temporary || give_temporary_name(output));
}

static bool put_in_place(irb_output *output) {
    if (!output->target) return true;
    if (output->pinned) return overwrite(output);
    /* Linux before 5.8 does not say which files are mounted, until one is in the way. */
    if (rename(output->temporary, output->target) != 0) return errno == EBUSY && overwrite(output);
    g_clear_pointer(&output->temporary, g_free);
    sync_folder_of(output->target);
    return true;
}

irb_status irb_output_commit_all(irb_output *outputs, size_t count, irb_error *error) {
    irb_status status = IRB_OK;
    for (size_t i = 0; i < count && status == IRB_OK; i++)
        if (!flush(&outputs[i])) status = IRB_WRITE_FAILED(error, outputs[i].path);
    for (size_t i = 0; i < count && status == IRB_OK; i++)
        if (!put_in_place(&outputs[i])) status = IRB_WRITE_FAILED(error, outputs[i].path);
    for (size_t i = 0; i < count; i++) irb_output_discard(&outputs[i]);
    return status;
}

irb_status irb_output_commit(irb_output *output, irb_error *error) {
    return irb_output_commit_all(output, 1, error);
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
    g_autofree char *target = follow_links(path), *name = NULL;
    bool beside = !irb_output_is_stream(path) && !irb_output_is_pinned(path);
    *spool =
        stream_of(beside ? create_beside(target, 0600, &name) : create_elsewhere(&name), "w+b");
    if (!*spool) return IRB_WRITE_FAILED(error, path);
    if (name) unlink(name);
    return IRB_OK;
}

irb_status irb_output_check_writable(const char *path, irb_error *error) {
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return IRB_FAIL(error, IRB_ERROR_OUTPUT, "cannot write %s: it is a folder", path);
    /* Opening a FIFO just to try it would end its reader's input. */
    if (irb_output_is_stream(path))
        return standard_stream(path) >= 0 || access(path, W_OK) == 0
                   ? IRB_OK
                   : IRB_WRITE_FAILED(error, path);
    g_auto(irb_output) trial = {0};
    return irb_output_open(&trial, path, IRB_ORDINARY, error);
}

char *irb_output_identity(const char *path) {
    struct stat file;
    bool exists = stat(path, &file) == 0;
    g_autofree char *target = follow_links(path), *folder = g_path_get_dirname(target);
    g_autofree char *name = g_path_get_basename(target);
    if (exists ? S_ISCHR(file.st_mode) : stat(folder, &file) != 0) return NULL;
    return g_strdup_printf("%ju %ju %s", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino,
                           exists ? "" : name);
}

irb_status irb_new_folders_add(irb_new_folders *folders, const char *path, irb_access access,
                               irb_error *error) {
    if (!*path) return IRB_FAIL(error, IRB_ERROR_USAGE, "an output's folder name is empty");
    GSList *missing = NULL;
    char *folder = g_canonicalize_filename(path, NULL);
    for (; !g_file_test(folder, G_FILE_TEST_EXISTS); folder = g_path_get_dirname(folder))
        missing = g_slist_append(missing, folder);
    g_free(folder);
    folders->paths = g_slist_concat(missing, folders->paths);
    bool usable = g_mkdir_with_parents(path, access == IRB_PRIVATE ? 0700 : 0777) == 0 &&
                  faccessat(AT_FDCWD, path, W_OK | X_OK, 0) == 0;
    return usable ? IRB_OK : IRB_WRITE_FAILED(error, path);
}

void irb_new_folders_clear(irb_new_folders *folders) {
    for (GSList *folder = folders->paths; folder; folder = folder->next) rmdir(folder->data);
    g_slist_free_full(g_steal_pointer(&folders->paths), g_free);
}
