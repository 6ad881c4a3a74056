/* Opening a pool's processors, and listing their workers. */
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/util.h"
#include "device/choice.h"
#include "device/pool.h"

static irb_status add_processor(irb_pool *pool, const irb_pool_purpose *purpose,
                                const irb_placement *where, irb_error *error) {
    irb_processor **opened = &pool->processors[pool->processor_count].processor;
    IRB_TRY(purpose->open(purpose->context, where, opened, error));
    pool->processor_count++;
    pool->worker_count += (*opened)->workers;
    return IRB_OK;
}

/* The first `working` of the processor's workers take pieces, and the rest stand by. */
static void add_workers(irb_pool *pool, struct irb_processor_state *owner, int working,
                        int *place) {
    irb_processor *processor = owner->processor;
    for (int number = 0; number < processor->workers; number++, ++*place)
        pool->workers[*place] = (struct irb_worker_state){.handle = {processor, number, *place},
                                                          .owner = owner,
                                                          .wanted = processor->wanted,
                                                          .growth = 8,
                                                          .standby = number >= working};
    if (!working) return;
    irb_run_info *info = &pool->info;
    size_t used = strlen(info->device);
    snprintf(info->device + used, sizeof info->device - used, used ? ", %s" : "%s",
             processor->device);
    if (!used) snprintf(info->kernel, sizeof info->kernel, "%s", processor->kernel);
    info->threads += working;
}

/* A device's workers need cores too, so as many of the CPU's stand by. */
static irb_status add_all_workers(irb_pool *pool, irb_error *error) {
    pool->workers = calloc(pool->worker_count, sizeof *pool->workers);
    if (!pool->workers) return IRB_OUT_OF_MEMORY(error);
    int place = 0;
    for (int i = 1; i < pool->processor_count; i++)
        add_workers(pool, &pool->processors[i], pool->processors[i].processor->workers, &place);
    int spare_cores = pool->cpu->workers - place;
    add_workers(pool, pool->processors, pool->needs_device ? 0 : IRB_MAX(spare_cores, 1), &place);
    pool->live_devices = pool->processor_count - 1;
    return IRB_OK;
}

irb_status irb_pool_open(irb_pool *pool, const irb_run_options *run,
                         const irb_pool_purpose *purpose, irb_error *error) {
    *pool = (irb_pool){0};
    irb_device_choice choice;
    IRB_TRY(irb_devices_named(run, &choice, error));
    if (purpose->cpu_only) choice = (irb_device_choice){0, {0}, true, choice.cpu_kernel, NULL};
    pool->needs_device = choice.count > 0;
    pool->processors = calloc(1 + IRB_MAX_DEVICES, sizeof *pool->processors);
    if (!pool->processors) return IRB_OUT_OF_MEMORY(error);

    irb_placement where = {.device = IRB_CPU,
                           .kernel = choice.cpu_kernel,
                           .threads = pool->needs_device ? 1 : purpose->threads,
                           .memory = irb_memory_cap(run),
                           .observer = &run->observer};
    IRB_TRY(add_processor(pool, purpose, &where, error));
    const irb_processor *cpu = pool->cpu = pool->processors[0].processor;
    irb_devices_add_gpus(run, purpose->units / (cpu->speed * cpu->workers), &choice);

    where.kernel = choice.device_kernel;
    where.threads = IRB_MAX(1, purpose->threads / IRB_MAX(choice.count, 1));
    for (int i = 0; i < choice.count; i++) {
        irb_error cause;
        where.device = choice.index[i];
        irb_status status = add_processor(pool, purpose, &where, &cause);
        if (status == IRB_OK) continue;
        if (choice.by_name) return IRB_FAIL(error, status, "%s", cause.message);
        irb_note(&run->observer, "not using %s", cause.message);
    }
    return add_all_workers(pool, error);
}

void irb_pool_close(irb_pool *pool) {
    for (int i = 0; i < pool->processor_count; i++)
        pool->processors[i].processor->close(pool->processors[i].processor);
    free(pool->processors);
    free(pool->workers);
    *pool = (irb_pool){0};
}
