/* Programs with several launches: which of them are the answer. Each case is a change to a reference
 * solution. */
#include "tests/support/support.h"

TestSuite(grouping, .init = enter_folder, .fini = leave_folder);

#define LAUNCHED " CHECK(cudaGetLastError()); "

Test(grouping, a_reset_counts_even_where_it_changes_no_byte) {
    assert_full_marks(
        check_edited("dot-product", ARGS("CHECK(cudaMemcpy(d_a, a,",
                                         "CHECK(cudaMemset(d_a, 0, sizeof a)); CHECK(cudaMemset(d_b, 0, "
                                         "sizeof b)); CHECK(cudaMemset(d_result, 0, 4)); "
                                         "dot<<<7, THREADS>>>(d_a, d_b, d_result, N); "
                                         "CHECK(cudaGetLastError()); CHECK(cudaMemcpy(d_a, a,")));
}

Test(grouping, a_first_chunk_may_add_nothing) {
    assert_full_marks(check_edited(
        "dot-product",
        ARGS(
            "1.0f + i % 7", "i >= 1024", "(d_a, d_b, d_result, N);",
            "(d_a, d_b, d_result, 1024); dot<<<3, THREADS>>>(d_a + 1024, d_b + 1024, d_result, N - 1024);")));
}

Test(grouping, one_kernel_may_pass_between_two_buffers) {
    assert_full_marks(
        check_edited("dot-product",
                     ARGS("a[i] * b[i] : 0.0f", "a[i] * (b ? b[i] : 1) : 0.0f", "atomicAdd(result, sums[0])",
                          "result[blockIdx.x] = sums[0]", "THREADS 256", "THREADS 16",
                          "&d_result, sizeof result", "&d_result, sizeof a", "(d_a, d_b, d_result, N);",
                          "(d_a, d_b, d_result, N); dot<<<7, 16>>>(d_result, 0, d_a, 107); dot<<<1, "
                          "16>>>(d_a, 0, d_result, 7);")));
}

Test(grouping, the_best_of_several_kernels_counts) {
    assert_full_marks(check_edited(
        "transpose",
        ARGS("int main(void) {",
             "__global__ void plain(const float *in, float *out) { out[threadIdx.x * ROWS + blockIdx.x] = "
             "in[blockIdx.x * COLUMNS + threadIdx.x]; }\nint main(void) {",
             "int right = 0;",
             "plain<<<ROWS, COLUMNS>>>(d_in, d_out); CHECK(cudaGetLastError()); CHECK(cudaMemcpy(out, d_out, "
             "sizeof out, cudaMemcpyDeviceToHost)); int right = 0;")));
}

Test(grouping, pieces_must_share_a_single_value) {
    const char *launch = "saxpy<<<(N + threads - 1) / threads, threads>>>(a, d_x, d_y, N);";
#define IN_TWO(factor)                                                        \
    "saxpy<<<4, threads>>>(a, d_x, d_y, 1000); saxpy<<<4, threads>>>(" factor \
    ", d_x + 1000, d_y + 1000, N - 1000);"
    assert_full_marks(check_edited("saxpy", ARGS(launch, IN_TWO("a"))));
    assert_told(check_edited("saxpy", ARGS(launch, IN_TWO("a + 1"))), "wrong-result", "2 launches together");
}

Test(grouping, a_warm_up_may_have_another_single_value) {
    assert_full_marks(check_edited(
        "saxpy",
        ARGS("const int threads = 256;",
             "const int threads = 256; float *w; CHECK(cudaMalloc(&w, 8)); CHECK(cudaMemset(w, 0, 8)); "
             "saxpy<<<1, 1>>>(1, w, w + 1, 1); CHECK(cudaGetLastError()); CHECK(cudaFree(w));")));
}

Test(grouping, a_demonstration_may_fill_other_bins) {
    assert_full_marks(
        check_edited("histogram", ARGS("CHECK(cudaMemcpy(d_data, data,",
                                       "CHECK(cudaMemset(d_data, 7, 5)); CHECK(cudaMemset(d_counts, 0, "
                                       "sizeof counts)); histogram<<<1, 256>>>(d_data, d_counts, 5);" LAUNCHED
                                       "memset(data, 9, sizeof data); CHECK(cudaMemcpy(d_data, data,")));
}

Test(grouping, an_oversized_launch_on_other_arrays_costs_nothing) {
    assert_full_marks(
        check_edited("grid-stride-add",
                     ARGS("add<<<16, 256>>>",
                          "int *d; CHECK(cudaMalloc(&d, 40)); add<<<256, 256>>>(d_a, d_b, d, 10);" LAUNCHED
                          "cudaFree(d); add<<<16, 256>>>")));
}

Test(grouping, a_result_may_be_reused_only_once_it_has_arrived) {
#define AGAIN "add<<<1, N>>>(d_c, d_b, d_c, N);" LAUNCHED
    assert_full_marks(
        check_edited("vector-add", ARGS("CHECK(cudaFree(d_a));", AGAIN "CHECK(cudaFree(d_a));")));
    assert_told(check_edited("vector-add", ARGS("CHECK(cudaMemcpy(c,", AGAIN "CHECK(cudaMemcpy(c,")),
                "wrong-result", "2 launches together");
}

Test(grouping, a_repeat_needs_its_reset_though_the_first_result_arrived) {
    Ran ran = check_edited(
        "dot-product",
        ARGS("double expected", "dot<<<7, THREADS>>>(d_a, d_b, d_result, N);" LAUNCHED "double expected"));
    assert_told(ran, "wrong-result not-copied-back", "2 launches together");
    assert_contains(ran.out, "copied before it is computed");
}

Test(grouping, two_kernels_may_not_both_update_in_place) {
    assert_told(check_edited("saxpy", ARGS("int main(void) {",
                                           "__global__ void twin(float a, float *x, float *y) { "
                                           "y[blockIdx.x] += a * x[blockIdx.x]; } int main(void) {",
                                           "const int threads",
                                           "twin<<<N, 1>>>(a, d_x, d_y);" LAUNCHED "const int threads")),
                "wrong-result", "made twice");
}

/* The partial sums travel through the host, and more launches follow than a pipeline has. */
Test(grouping, a_chain_is_found_wherever_it_lies) {
    char *text = replaced(read_file(IN_PROJECT("reference/right/dot-product/two-launches.cu")),
                          "finish<<<1, THREADS>>>(d_of_block,",
                          "double parts[BLOCKS], *d_parts; CHECK(cudaMalloc(&d_parts, sizeof parts));"
                          "CHECK(cudaMemcpy(parts, d_of_block, sizeof parts, cudaMemcpyDefault));"
                          "CHECK(cudaMemcpy(d_parts, parts, sizeof parts, cudaMemcpyDefault)); finish<<<1, "
                          "THREADS>>>(d_parts,");
    assert_full_marks(
        check_text("dot-product",
                   replaced(text, "CHECK(cudaFree(d_a));",
                            "for (int i = 0; i < 9; i++) { finish<<<1, THREADS>>>(d_parts, d_a + i);" LAUNCHED
                            "} cudaFree(d_parts); CHECK(cudaFree(d_a));")));
}
