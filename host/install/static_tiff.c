/* Linked into a wheel ahead of libtiff's archive. */
#include <stdio.h>
#include <tiffio.h>

/* With this defined, the linker leaves out libtiff's JBIG codec, and so JBIG-KIT, which is under
 * the GPL. TIFF files packed with JBIG, a format for faxes, are then refused. */
int TIFFInitJBIG(TIFF *tiff, int scheme);
int TIFFInitJBIG(TIFF *tiff, int scheme) {
    (void)tiff, (void)scheme;
    return 0;
}

/* Debian compiles the archive for programs, and its code expects `stderr` within the same file.
 * The linker's --wrap=stderr sends it to this copy. */
extern FILE *__real_stderr;
FILE *__wrap_stderr;

__attribute__((constructor)) static void copy_stderr(void) {
    __wrap_stderr = __real_stderr;
}
