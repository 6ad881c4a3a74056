#include "device/choice.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "device/backend.h"

enum { DRIVER_BYTES = 256 << 20 }; /* merely listing the devices can take a hundred megabytes */

/* About what loading a driver and building a kernel takes. */
static const double gpu_start_seconds = 2;

irb_status irb_device_list(irb_device devices[IRB_MAX_DEVICES], int *count, irb_error *error) {
    const irb_backend *backend = irb_backend_of(0);
    *count = 0;
    return backend ? backend->list_devices(devices, count, error) : IRB_OK;
}

static bool is_auto(const char *name) {
    return !name || strcmp(name, "auto") == 0;
}

/* Reads "N[,M...]" into the choice. */
static bool parse_indices(const char *text, irb_device_choice *choice) {
    for (char *end;; text = end + 1) {
        if (!isdigit((unsigned char)*text) || choice->count == IRB_MAX_DEVICES) return false;
        long index = strtol(text, &end, 10);
        choice->index[choice->count++] = index < INT32_MAX ? (int)index : INT32_MAX;
        if (*end != ',') return *end == '\0';
    }
}

static void choose_gpus(const irb_device *devices, int count, irb_device_choice *choice) {
    for (int i = 0; i < count; i++)
        if (devices[i].is_gpu) choice->index[choice->count++] = i;
}

static irb_status choose_named(const char *name, irb_device_choice *choice, irb_error *error) {
    static const char numbered[] = "opencl:";
    bool understood =
        strcmp(name, "opencl") == 0 || (strncmp(name, numbered, strlen(numbered)) == 0 &&
                                        parse_indices(name + strlen(numbered), choice));
    if (!understood)
        return IRB_FAIL(error, IRB_ERROR_USAGE,
                        "unknown device '%s'; use auto, cpu, opencl or opencl:N[,M]", name);

    irb_device devices[IRB_MAX_DEVICES];
    int count;
    IRB_TRY(irb_device_list(devices, &count, error));
    if (count == 0)
        return IRB_FAIL(error, IRB_ERROR_DEVICE,
                        "no OpenCL device was found; install a driver or use --device cpu");
    for (int i = 0; i < choice->count; i++)
        if (choice->index[i] >= count)
            return IRB_FAIL(error, IRB_ERROR_DEVICE,
                            "there is no device opencl:%d; 'irisbatch devices' lists %d",
                            choice->index[i], count);
    if (choice->count == 0) choose_gpus(devices, count, choice);
    if (choice->count == 0) choice->count = 1; /* no GPU, so device 0 */
    return IRB_OK;
}

/* Deals the devices out to the machine's processes, which share them if there are too few. */
static void keep_share(const irb_run_options *run, irb_device_choice *choice) {
    int count = choice->count, kept = 0;
    if (count == 0 || run->processes < 2) return;
    for (int64_t i = (unsigned)run->process % count; i < count; i += run->processes)
        choice->index[kept++] = choice->index[i];
    choice->count = kept;
}

irb_status irb_devices_named(const irb_run_options *run, irb_device_choice *choice,
                             irb_error *error) {
    IRB_TRY(irb_threads_check(run, error));
    const char *device = run->device, *kernel = is_auto(run->kernel) ? NULL : run->kernel;
    bool for_device = kernel && (strcmp(kernel, "runs") == 0 || strcmp(kernel, "tensor") == 0);
    if (kernel && is_auto(device)) device = for_device ? "opencl" : "cpu";
    *choice = (irb_device_choice){.by_name = !is_auto(device)};
    if (!choice->by_name) return IRB_OK;

    bool on_cpu = strcmp(device, "cpu") == 0;
    if (kernel && on_cpu == for_device)
        return IRB_FAIL(error, IRB_ERROR_USAGE,
                        "--kernel %s names %s kernel, so it cannot go with --device %s", kernel,
                        for_device ? "an OpenCL" : "a CPU", device);
    *(on_cpu ? &choice->cpu_kernel : &choice->device_kernel) = kernel;
    if (!on_cpu) IRB_TRY(choose_named(device, choice, error));
    keep_share(run, choice);
    return IRB_OK;
}

void irb_devices_add_gpus(const irb_run_options *run, double cpu_seconds,
                          irb_device_choice *choice) {
    irb_device devices[IRB_MAX_DEVICES];
    int count;
    if (choice->by_name || cpu_seconds <= gpu_start_seconds || irb_memory_cap(run) < DRIVER_BYTES ||
        irb_device_list(devices, &count, NULL) != IRB_OK)
        return;
    choose_gpus(devices, count, choice);
    keep_share(run, choice);
}
