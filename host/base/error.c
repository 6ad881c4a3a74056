#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

const char *irb_version(void) {
    return IRB_VERSION;
}

void irb_error_set(irb_error *error, const char *format, ...) {
    if (!error) return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void irb_error_prefix(irb_error *error, const char *format, ...) {
    if (!error) return;
    irb_error cause = *error, prefix;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(prefix.message, sizeof prefix.message, format, arguments);
    va_end(arguments);
    irb_error_set(error, "%s: %s", prefix.message, cause.message);
}

void irb_note(const irb_observer *observer, const char *format, ...) {
    if (!observer->note) return;
    irb_error note;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note.message, sizeof note.message, format, arguments);
    va_end(arguments);
    observer->note(observer->context, note.message);
}

irb_status irb_progress(const irb_observer *observer, uint64_t done, uint64_t total,
                        irb_error *error) {
    if (!observer->progress || observer->progress(observer->context, done, total)) return IRB_OK;
    return IRB_FAIL(error, IRB_CANCELLED, "stopped before the end");
}
