#include "files/container.h"

#include <string.h>

#include "files/containers/readers.h"

void irb_member_free(void *pointer) {
    irb_member *member = pointer;
    g_free(member->name);
    g_free(member->fault);
    g_bytes_unref(member->items);
    g_clear_pointer(&member->cells, g_ptr_array_unref);
    g_free(member);
}

irb_container irb_container_new(irb_container_kind kind) {
    return (irb_container){.kind = kind,
                           .members = g_ptr_array_new_with_free_func(irb_member_free),
                           .by_name = g_hash_table_new(g_str_hash, g_str_equal)};
}

void irb_container_clear(irb_container *container) {
    g_clear_pointer(&container->by_name, g_hash_table_unref);
    g_clear_pointer(&container->members, g_ptr_array_unref);
}

irb_member *irb_container_add(irb_container *container, const char *name, irb_npy_type type,
                              GBytes *items) {
    irb_member *member = g_new(irb_member, 1);
    *member = (irb_member){
        .name = g_strdup(name), .type = type, .items = items, .index = container->members->len};
    g_ptr_array_add(container->members, member);
    g_hash_table_insert(container->by_name, member->name, member);
    return member;
}

void irb_container_add_fault(irb_container *container, const char *name, const char *fault) {
    irb_container_add(container, name, (irb_npy_type){0}, NULL)->fault = g_strdup(fault);
}

const irb_member *irb_container_find(const irb_container *container, const char *name) {
    return g_hash_table_lookup(container->by_name, name);
}

irb_status irb_container_open(const irb_container *container, const irb_member *member,
                              irb_array *array, irb_error *error) {
    *array = (irb_array){0};
    if (member->fault) return IRB_FAIL(error, IRB_ERROR_INPUT, "%s", member->fault);
    if (member->cells) return irb_cells_open(container, member, array, error);
    if (!member->items) return container->fetch(container->source, member, array, error);
    irb_array_from_bytes(array, member->type, member->items);
    return IRB_OK;
}

typedef struct memory_source {
    GBytes *items;
    size_t position;
} memory_source;

static irb_status read_memory(void *source, void *bytes, size_t size, bool last, irb_error *error) {
    (void)last, (void)error;
    memory_source *memory = source;
    if (size) memcpy(bytes, (char *)g_bytes_get_data(memory->items, NULL) + memory->position, size);
    memory->position += size;
    return IRB_OK;
}

static void close_memory(void *source) {
    g_bytes_unref(((memory_source *)source)->items);
    g_free(source);
}

void irb_array_from_bytes(irb_array *array, irb_npy_type type, GBytes *items) {
    memory_source *memory = g_new(memory_source, 1);
    *memory = (memory_source){.items = g_bytes_ref(items)};
    *array = (irb_array){.type = type,
                         .count = irb_npy_count(&type),
                         .unread = g_bytes_get_size(items),
                         .source = memory,
                         .read = read_memory,
                         .close = close_memory};
}
