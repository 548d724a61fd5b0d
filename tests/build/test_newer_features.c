/* CUDA that is right, but not for the GPU or the flags that we build with. */
#include "tests/support/support.h"

TestSuite(newer_features, .init = enter_folder, .fini = leave_folder);

Test(newer_features, need_review_and_cost_no_points) {
    const char *const cases[][2] = {
        {"*p = __reduce_add_sync(~0U, *p);", "__reduce_add_sync"},
        {"inner<<<1, 1>>>();", "kernel launch from"},
        {"asm volatile(\"cp.async.wait_all;\");", "cp.async"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Ran ran = check_text(
            "vector-add",
            g_strdup_printf(
                "__global__ void inner() {}\n__global__ void outer(int *p) { %s }\nint main() {}\n",
                cases[i][0]));
        cr_assert_str_eq(json_text_at(ran.json, "status"), "needs-review", "%s", ran.out);
        assert_contains(json_text_at(ran.json, "reason"), cases[i][1]);
    }
}
