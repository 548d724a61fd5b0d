/* Which nvcc is taken. */
#include <sys/stat.h>

#include "harness/build/toolchain.h"
#include "tests/support/support.h"

TestSuite(toolchain, .init = enter_folder, .fini = leave_folder);

/* Ubuntu 22.04's own package is CUDA 11.5, and ./quickstart installs a newer one beside it. */
Test(toolchain, an_old_nvcc_is_passed_over_on_path_and_refused_when_chosen) {
    write_file("old/nvcc", "#!/bin/sh\nprintf '#$ %s\\n' _HERE_=/ PATH=/usr/bin "
                           "'gcc -D__CUDACC_VER_MAJOR__=11 -D__CUDACC_VER_MINOR__=5' >&2\n");
    cr_assert_eq(chmod("old/nvcc", 0755), 0);
    g_setenv("PATH", g_strconcat(g_get_current_dir(), "/old:", g_getenv("PATH"), NULL), TRUE);
    g_unsetenv("CUDAGRADE_NVCC");
    const Toolchain *toolchain = toolchain_find(".", NULL);
    cr_assert(toolchain && toolchain->cuda_version >= 12000);

    g_setenv("CUDAGRADE_NVCC", "nvcc", TRUE);
    GError *error = NULL;
    cr_assert_null(toolchain_find(".", &error));
    assert_contains(error->message, "is CUDA 11.5");
}
