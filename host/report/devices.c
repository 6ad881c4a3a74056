/* The result of 'irisbatch devices'. */
#include "irisbatch/devices.h"

#include <stdio.h>

#include "backends/cpu/isa.h"
#include "base/error.h"
#include "base/parallel.h"
#include "device/backend.h"
#include "irisbatch/index.h"
#include "report/json.h"
#include "report/text.h"

typedef struct survey {
    int threads, count;
    irb_device devices[IRB_MAX_DEVICES];
    bool passed[IRB_MAX_DEVICES];
    irb_error faults[IRB_MAX_DEVICES];
} survey;

static char *survey_json(const survey *s) {
    json_t *sets = json_array(), *devices = json_array();
    for (int i = 0; irb_cpu_instruction_set(i); i++)
        irb_json_append(&sets, json_string(irb_cpu_instruction_set(i)));
    for (int i = 0; i < s->count; i++) {
        const irb_device *d = &s->devices[i];
        irb_json_append(&devices,
                        json_pack("{so so so so sb si sI sb so sb}", "device",
                                  json_sprintf("opencl:%d", i), "name", irb_json_text(d->name),
                                  "platform", irb_json_text(d->platform), "driver",
                                  irb_json_text(d->driver), "gpu", d->is_gpu, "compute_units",
                                  d->compute_units, "memory", (json_int_t)d->memory,
                                  "self_test_passed", s->passed[i], "error",
                                  s->passed[i] ? json_null() : irb_json_text(s->faults[i].message),
                                  "auto", s->passed[i] && d->is_gpu));
    }
    return irb_json_finish(json_pack("{s{si so} so}", "cpu", "threads", s->threads,
                                     "instruction_sets", sets, "opencl", devices),
                           true);
}

static char *survey_text(const survey *s) {
    GString *text = g_string_new(NULL);
    g_string_append_printf(text, "cpu        %d thread%s; kernels:", s->threads,
                           s->threads == 1 ? "" : "s");
    for (int i = 0; irb_cpu_instruction_set(i); i++)
        g_string_append_printf(text, "%s %s", i ? "," : "", irb_cpu_instruction_set(i));
    g_string_append(text, s->count ? "\n" : "\nNo OpenCL device was found.\n");
    for (int i = 0; i < s->count; i++) {
        const irb_device *d = &s->devices[i];
        g_string_append_printf(text, "opencl:%-3d %s\n", i, d->name);
        g_string_append_printf(text, "           %s, driver %s; %d compute units, %.1f GiB\n",
                               d->platform, d->driver, d->compute_units,
                               (double)d->memory / (1 << 30));
        if (s->passed[i])
            g_string_append_printf(text, "           self-test passed; auto %s\n",
                                   d->is_gpu ? "takes it for large jobs"
                                             : "leaves it, as it is not a GPU");
        else
            g_string_append_printf(text, "           unusable: %s\n", s->faults[i].message);
    }
    return irb_text_finish(text);
}

/* Opening a device builds its kernels and runs their self-test, here at a typical shape. */
static irb_status check_device(int index, irb_error *error) {
    char name[32];
    snprintf(name, sizeof name, "opencl:%d", index);
    irb_gallery *gallery;
    irb_index *opened;
    IRB_TRY(irb_gallery_create((irb_shape){2, 8, 128}, 2, &gallery, error));
    irb_status status =
        irb_index_create(gallery, NULL, &(irb_run_options){.device = name}, &opened, error);
    irb_index_free(opened);
    irb_gallery_free(gallery);
    return status;
}

irb_status irb_devices_describe(bool as_json, char **text, irb_error *error) {
    survey s = {.threads = irb_thread_count(irb_run_or_default(NULL))};
    *text = NULL;
    IRB_TRY(irb_device_list(s.devices, &s.count, error));
    for (int i = 0; i < s.count; i++) s.passed[i] = check_device(i, &s.faults[i]) == IRB_OK;
    *text = as_json ? survey_json(&s) : survey_text(&s);
    return *text ? IRB_OK : IRB_OUT_OF_MEMORY(error);
}
