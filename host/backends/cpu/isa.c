#include "backends/cpu/isa.h"

#include <string.h>

#include "base/error.h"

/* The tests build AVX-512 kernels over emulated intrinsics, to run them on any x86-64. */
#if defined(IRB_EMULATE_AVX512)
#define HAS_AVX512(feature) __builtin_cpu_supports("avx2")
#elif defined(__x86_64__)
#define HAS_AVX512(feature) __builtin_cpu_supports(feature)
#else
#define HAS_AVX512(feature) false
#endif

const char *irb_isa_name(irb_isa isa) {
    static const char *const names[IRB_ISAS] = {"avx512", "avx2", "neon", "portable"};
    return names[isa];
}

static bool is_available(irb_isa isa) {
    switch (isa) {
#if defined(__x86_64__)
    case IRB_AVX512: return HAS_AVX512("avx512bw");
    case IRB_AVX2: return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
#elif defined(__aarch64__)
    case IRB_NEON: return true;
#endif
    default: return isa == IRB_PORTABLE;
    }
}

bool irb_isa_has_avx512_popcount(void) {
    return HAS_AVX512("avx512vpopcntdq");
}

const char *irb_cpu_instruction_set(int index) {
    for (irb_isa isa = 0; isa < IRB_ISAS; isa++)
        if (is_available(isa) && index-- == 0) return irb_isa_name(isa);
    return NULL;
}

irb_status irb_isa_choose(const char *kernel, irb_isa *isa, const char **method, irb_error *error) {
    if (!kernel || strcmp(kernel, "auto") == 0) kernel = irb_cpu_instruction_set(0);
    size_t length = strcspn(kernel, "-");
    *method = kernel[length] ? kernel + length + 1 : NULL;
    for (*isa = 0; *isa < IRB_ISAS; ++*isa) {
        const char *name = irb_isa_name(*isa);
        if (strlen(name) != length || strncmp(kernel, name, length) != 0) continue;
        if (is_available(*isa)) return IRB_OK;
        return IRB_FAIL(error, IRB_ERROR_DEVICE,
                        "this CPU cannot run %s; 'irisbatch devices' lists what it can", name);
    }
    return IRB_FAIL(error, IRB_ERROR_USAGE,
                    "unknown kernel '%s'; use auto, avx512, avx2, neon or portable", kernel);
}
