/* Takes the place of each test that needs OpenCL in a build without it, so that none seems to pass.
 */
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    fputs("this build has no OpenCL\n", stderr);
    return EXIT_FAILURE;
}
