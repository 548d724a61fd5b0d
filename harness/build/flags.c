#include "harness/build/flags.h"

#include "harness/shim/protocol.h"

/* Line tables, checked host buffers, counted steps, and addresses that are the same in every run. */
#define HOST_FLAGS \
    "-g1,-fsanitize=address,-fsanitize-recover=address,-fsanitize-coverage=trace-pc,-fno-pie,-no-pie"

#define WRAP(function) ",--wrap=" #function
#define LINKER_FLAGS \
    "--whole-archive," BUILD_SHIM ",--no-whole-archive" SHIM_RELEASE_FUNCTIONS(WRAP) WRAP(fopen)

GStrv flags_for_nvcc(const char *nvcc, const char *file, bool fills_locals, const char *extra) {
    /* -G, because the optimiser erases races and stray loads. sm_75 keeps ptxas in, which has errors of
     * its own. */
    const char *const argv[] = {nvcc,
                                "-arch=compute_75",
                                "-code=compute_75,sm_75",
                                "-G",
                                "--keep",
                                "--no-device-link",
                                "--cudart=none",
                                "--cudadevrt=none",
                                "--pre-include=" BUILD_PRELUDE,
                                fills_locals ? "-Xcompiler=" HOST_FLAGS ",-ftrivial-auto-var-init=pattern"
                                             : "-Xcompiler=" HOST_FLAGS,
                                "-Xlinker=" LINKER_FLAGS,
                                "--output-file=" BUILD_EXECUTABLE,
                                file,
                                extra,
                                NULL};
    return g_strdupv((char **)argv);
}
