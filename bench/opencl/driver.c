/* Finding NVIDIA's driver on a machine that has not registered it, as containers often have not. */
#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../bench.h"
#include "base/util.h"

static const char library[] = "libnvidia-opencl.so.1";

/* Where container runtimes put the driver, without always telling the dynamic linker. */
static const char *const folders[] = {"/usr/local/nvidia/lib64", "/usr/local/nvidia/lib"};

static bool exists(const char *path) {
    return access(path, F_OK) == 0;
}

/* An ICD file holds the name of a driver's library. */
static bool is_registered(const char *vendors) {
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/*.icd", vendors);
    glob_t found = {0};
    bool registered = false;
    glob(pattern, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char line[PATH_MAX];
        FILE *file = fopen(found.gl_pathv[i], "r");
        if (!file) continue;
        registered |= fgets(line, sizeof line, file) && strstr(line, "libnvidia-opencl");
        fclose(file);
    }
    globfree(&found);
    return registered;
}

/* The driver loads further libraries by name, and LD_LIBRARY_PATH is read only at the start. */
static void restart_if_elsewhere(char **argv) {
    const char *search = getenv("LD_LIBRARY_PATH");
    for (size_t i = 0; i < IRB_LENGTH(folders); i++) {
        char text[2 * PATH_MAX];
        snprintf(text, sizeof text, "%s/%s", folders[i], library);
        if (!exists(text) || (search && strstr(search, folders[i]))) continue;
        fprintf(stderr,
                "irisbatch-bench: adding %s to LD_LIBRARY_PATH; do the same for irisbatch\n",
                folders[i]);
        snprintf(text, sizeof text, "%s%s%s", folders[i], search ? ":" : "", search ? search : "");
        setenv("LD_LIBRARY_PATH", text, true);
        execv("/proc/self/exe", argv);
        return;
    }
}

void bench_find_driver(bench *b, char **argv) {
    const char *vendors = getenv("OCL_ICD_VENDORS");
    struct stat about;
    if (!vendors)
        vendors = "/etc/OpenCL/vendors";
    else if (stat(vendors, &about) != 0 || !S_ISDIR(about.st_mode))
        return; /* the user has named a driver */
    if (!dlopen(library, RTLD_LAZY)) {
        restart_if_elsewhere(argv);
        return;
    }
    if (is_registered(vendors)) return;
    bench_note(
        b,
        "no file in %s names NVIDIA's driver, so it is loaded directly. For irisbatch to find "
        "it, write '%s' to nvidia.icd there",
        vendors, library);
    setenv("OCL_ICD_VENDORS", library, true);   /* for the loader of Linux distributions */
    setenv("OCL_ICD_FILENAMES", library, true); /* for Khronos's, which comes with CUDA */
}

void bench_explain_missing_gpu(bench *b) {
    for (int i = 0; i < b->device_count; i++)
        if (b->devices[i].is_gpu) return;
    bool loads = dlopen(library, RTLD_LAZY) != NULL;
    const char *why_not = dlerror();
    if (exists("/dev/dxg"))
        bench_note(b, "no GPU: NVIDIA has no OpenCL driver for WSL2");
    else if (loads)
        bench_note(b, "no GPU: %s loads, but offers none; see whether nvidia-smi does", library);
    else if (exists("/dev/nvidiactl"))
        bench_note(
            b,
            "no GPU: there is an NVIDIA card, but its OpenCL driver is missing (%s). Install "
            "it, or start the container with NVIDIA_DRIVER_CAPABILITIES=compute,utility",
            why_not);
    else if (exists("/dev/kfd"))
        bench_note(b,
                   "no GPU: there is an AMD card, but no OpenCL driver offers it; install ROCm's "
                   "or Mesa's");
    else if (exists("/dev/dri"))
        bench_note(b, "no GPU: /dev/dri shows a card, but no OpenCL driver offers it; install its "
                      "vendor's");
    else
        bench_note(b,
                   "no GPU: there is no card in /dev, and no %s. A container must be started "
                   "with its GPUs, as by docker run --gpus all",
                   library);
}
