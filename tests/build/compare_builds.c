/* compare_builds FILE...
 *
 * Says of each file whether the fast build gives what the full build does. */
#include <stdio.h>

#include "tests/build/comparison.h"

int main(int argc, char **argv) {
    g_autoptr(GError) error = NULL;
    Toolchain *toolchain = toolchain_find(SHIM_FOLDER, &error);
    if (!toolchain) {
        fprintf(stderr, "%s\n", error->message);
        return 2;
    }
    int different = 0, same = 0;
    for (int i = 1; i < argc; i++) {
        Comparison comparison = compare_builds(toolchain, argv[i]);
        if (comparison.difference || !comparison.was_fast)
            printf("%s: %s\n", argv[i], comparison.difference ? comparison.difference : "only in full");
        fflush(stdout);
        different += comparison.difference != NULL;
        same += comparison.was_fast && !comparison.difference;
        g_free(comparison.difference);
    }
    printf("CUDA %s: %d the same, %d different, %d only in full\n", toolchain->version, same, different,
           argc - 1 - same - different);
    toolchain_free(toolchain);
    return different > 0;
}
