/* Runs a fuzz target on files, without libFuzzer. */
#include <glib.h>

#include "tests/fuzz/target.h"

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        g_autofree char *data = NULL;
        gsize size;
        g_assert_true(g_file_get_contents(argv[i], &data, &size, NULL));
        g_print("%s\n", argv[i]);
        LLVMFuzzerTestOneInput((const uint8_t *)data, size);
    }
    return argc < 2;
}
