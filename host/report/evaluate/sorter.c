#include "report/evaluate/sorter.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/mapped_file.h"
#include "base/util.h"
#include "files/output.h"

enum { RUN_SCORES = 1 << 20, READ_SCORES = 1 << 11 };

static irb_status no_room(irb_error *error) {
    return IRB_FAIL(
        error, IRB_ERROR_OUTPUT,
        "cannot sort its scores on disk: %s; set TMPDIR to a folder with room for 16 bytes a score",
        g_strerror(errno));
}

static irb_status write_run(irb_sorter *sorter, irb_error *error) {
    g_autofree char *path = g_build_filename(irb_scratch_folder(), "scores", NULL);
    if (!sorter->file && irb_output_spool(path, &sorter->file, NULL) != IRB_OK)
        return no_room(error);
    qsort(sorter->buffer, RUN_SCORES, sizeof(irb_score), irb_compare_doubles);
    if (fwrite(sorter->buffer, sizeof(irb_score), RUN_SCORES, sorter->file) != RUN_SCORES ||
        fflush(sorter->file) != 0)
        return no_room(error);
    sorter->runs++;
    sorter->buffered = 0;
    return IRB_OK;
}

irb_status irb_sorter_add(irb_sorter *sorter, irb_score score, irb_error *error) {
    if (!sorter->buffer && !(sorter->buffer = malloc(RUN_SCORES * sizeof score)))
        return IRB_OUT_OF_MEMORY(error);
    if (sorter->buffered == RUN_SCORES) IRB_TRY(write_run(sorter, error));
    sorter->buffer[sorter->buffered++] = score;
    return IRB_OK;
}

void irb_sorter_clear(irb_sorter *sorter) {
    if (sorter->file) fclose(sorter->file);
    free(sorter->buffer);
    *sorter = (irb_sorter){0};
}

/* A place in one run. The scores from `next` to `end` are in memory. */
typedef struct {
    const irb_score *next, *end;
    irb_score *window;
    size_t unread, position; /* scores in the file */
} cursor;

static irb_status refill(cursor *c, FILE *file, irb_error *error) {
    ssize_t bytes = READ_SCORES * sizeof(irb_score);
    if (pread(fileno(file), c->window, bytes, (off_t)(c->position * sizeof(irb_score))) != bytes)
        return no_room(error);
    *c = (cursor){c->window, c->window + READ_SCORES, c->window, c->unread - READ_SCORES,
                  c->position + READ_SCORES};
    return IRB_OK;
}

/* Restores a heap whose least score is on top, after the item `at` has grown. */
static void sift_down(cursor **heap, size_t count, size_t at) {
    cursor *moved = heap[at];
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && heap[child + 1]->next->distance < heap[child]->next->distance;
        if (moved->next->distance <= heap[child]->next->distance) break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
}

irb_status irb_sorter_visit(irb_sorter *sorter, bool ordered, irb_score_taker *take, void *context,
                            const irb_observer *observer, irb_error *error) {
    if (!sorter->buffered) return IRB_OK;
    if (ordered) qsort(sorter->buffer, sorter->buffered, sizeof(irb_score), irb_compare_doubles);
    size_t count = sorter->runs + 1;
    g_autofree cursor *cursors = g_new(cursor, count);
    g_autofree cursor **heap = g_new(cursor *, count);
    g_autofree irb_score *windows = g_new(irb_score, sorter->runs * READ_SCORES);
    cursors[sorter->runs] =
        (cursor){.next = sorter->buffer, .end = sorter->buffer + sorter->buffered};
    for (size_t i = 0; i < sorter->runs; i++) {
        cursors[i] = (cursor){
            .window = windows + i * READ_SCORES, .unread = RUN_SCORES, .position = i * RUN_SCORES};
        IRB_TRY(refill(&cursors[i], sorter->file, error));
    }
    for (size_t i = 0; i < count; i++) heap[i] = &cursors[i];
    for (size_t i = count; ordered && i--;) sift_down(heap, count, i);

    uint64_t total = (uint64_t)sorter->runs * RUN_SCORES + sorter->buffered;
    for (uint64_t done = 0; count; done++) {
        if (done % RUN_SCORES == 0) IRB_TRY(irb_progress(observer, done, total, error));
        cursor *top = heap[0];
        IRB_TRY(take(context, top->next++, error));
        if (top->next == top->end && top->unread) IRB_TRY(refill(top, sorter->file, error));
        if (top->next == top->end) heap[0] = heap[--count];
        if (ordered && count) sift_down(heap, count, 0);
    }
    return IRB_OK;
}
