/* Tells a file's kind, and reads those kinds that need only a few lines. */
#include "files/containers/readers.h"
#include "files/image/image.h"
#include "files/npz.h"

static irb_status fetch_from_npy(void *path, const irb_member *member, irb_array *array,
                                 irb_error *error) {
    (void)member;
    return irb_npy_open(array, path, error);
}

static irb_status read_npy(const char *path, irb_container_visitor *visit, void *context,
                           irb_error *error) {
    g_auto(irb_container) file = irb_container_new(IRB_CONTAINER_NPY, fetch_from_npy, (void *)path);
    irb_container_add(&file, "");
    return visit(context, &file, error);
}

static irb_status fetch_from_npz(void *npz, const irb_member *member, irb_array *array,
                                 irb_error *error) {
    return irb_npz_array_unnamed(npz, member->name, array, error);
}

static irb_status read_npz(const char *path, irb_container_visitor *visit, void *context,
                           irb_error *error) {
    g_autoptr(irb_npz) npz = NULL;
    IRB_TRY(irb_npz_open(path, &npz, error));
    g_auto(irb_container) file = irb_container_new(IRB_CONTAINER_NPZ, fetch_from_npz, npz);
    for (char *name; (name = irb_npz_name(npz, file.members->len)); g_free(name))
        irb_container_add(&file, name);
    return visit(context, &file, error);
}

static irb_status read_image(const char *path, irb_container_visitor *visit, void *context,
                             irb_error *error) {
    g_auto(irb_image) image = {0};
    IRB_TRY(irb_image_read(&image, path, error));
    g_auto(irb_container) file = irb_container_new(IRB_CONTAINER_IMAGE, NULL, NULL);
    irb_npy_type type = IRB_NPY_TYPE('u', 1, image.height, image.width);
    irb_container_add_items(&file, "", type, image.pixels)->lossy = image.lossy;
    return visit(context, &file, error);
}

static const struct {
    const char *extensions;
    __typeof__(irb_container_read) *read;
} kinds[IRB_CONTAINER_KINDS] = {
    [IRB_CONTAINER_JSON] = {".json .jsonl .ndjson", irb_json_read},
    [IRB_CONTAINER_MATLAB] = {".mat", irb_matlab_read},
    [IRB_CONTAINER_HDF5] = {".h5 .hdf5 .hdf", irb_hdf5_read},
    [IRB_CONTAINER_NPZ] = {".npz", read_npz},
    [IRB_CONTAINER_NPY] = {".npy", read_npy},
    [IRB_CONTAINER_TEXT] = {".txt .csv .tsv", irb_bit_text_read},
    [IRB_CONTAINER_IMAGE] = {IRB_IMAGE_EXTENSIONS, read_image},
};

const char *irb_container_extensions(irb_container_kind kind) {
    return kinds[kind].extensions;
}

irb_container_kind irb_container_kind_of(const char *path) {
    const char *extension = irb_path_extension(path);
    irb_container_kind kind = 0;
    while (kind < IRB_CONTAINER_KINDS && !irb_path_has_extension(extension, kinds[kind].extensions))
        kind++;
    return kind;
}

bool irb_path_is_pickle(const char *path) {
    return irb_path_has_extension(path, ".pkl .pickle .joblib .pt .pth");
}

irb_status irb_container_read(const char *path, irb_container_visitor *visit, void *context,
                              irb_error *error) {
    if (irb_path_is_pickle(path))
        return IRB_FAIL(error, IRB_ERROR_INPUT,
                        "pickles can run code, and are never opened; load it in Python, and save "
                        "its arrays with numpy.savez or give them to irisbatch.Gallery");
    irb_container_kind kind = irb_container_kind_of(path);
    if (kind == IRB_CONTAINER_KINDS) kind = IRB_CONTAINER_NPZ;
    return kinds[kind].read(path, visit, context, error);
}
