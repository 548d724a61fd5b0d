/* Matrices, floats and reductions: layouts that must be recognised, and near misses that must be named. Each
 * case is a change to a reference solution. */
#include "tests/support/support.h"

TestSuite(shapes, .init = enter_folder, .fini = leave_folder);

/* `edits` are pairs: every occurrence of the first becomes the second. */
static Ran check_edited(const char *exercise, const char *const *edits) {
    GString *text = g_string_new(read_file(g_strdup_printf(IN_PROJECT("reference/%s.cu"), exercise)));
    for (; *edits; edits += 2)
        cr_assert_gt(g_string_replace(text, edits[0], edits[1], 0), 0, "no \"%s\" in %s", edits[0], exercise);
    return check_text(exercise, text->str);
}

static void assert_told(Ran ran, const char *finding, const char *words) {
    cr_assert_str_eq(findings_of(ran.json, false), finding, "%s", ran.out);
    assert_contains(ran.out, words);
}

Test(shapes, a_single_value_may_be_passed_as_a_double_but_not_as_an_int) {
    assert_full_marks(check_edited("saxpy", ARGS("saxpy(float a", "saxpy(double a")));
    assert_told(check_edited("saxpy", ARGS("saxpy(float a", "saxpy(int a")), "missing-requirement",
                "has the task's a as `int`");
}

Test(shapes, a_subnormal_value_is_not_taken_for_a_length) {
    assert_full_marks(check_edited("saxpy", ARGS("2.5f", "1e-40f")));
}

Test(shapes, scaling_the_other_array_is_a_wrong_result) {
    assert_told(check_edited("saxpy", ARGS("y[i] = a * x[i] + y[i]", "y[i] = x[i] + a * y[i]")),
                "wrong-result",
                "from a = 2.5, x[0] = 0 and y[0] = 7, y[0] should become 7, but becomes 17.5");
}

Test(shapes, pieces_must_share_a_single_value) {
    const char *launch = "saxpy<<<(N + threads - 1) / threads, threads>>>(a, d_x, d_y, N);";
#define IN_TWO(factor)                                                        \
    "saxpy<<<4, threads>>>(a, d_x, d_y, 1000); saxpy<<<4, threads>>>(" factor \
    ", d_x + 1000, d_y + 1000, N - 1000);"
    assert_full_marks(check_edited("saxpy", ARGS(launch, IN_TWO("a"))));
    assert_told(check_edited("saxpy", ARGS(launch, IN_TWO("a + 1"))), "wrong-result", "2 launches together");
}

Test(shapes, a_warm_up_may_have_another_single_value) {
    assert_full_marks(check_edited(
        "saxpy",
        ARGS("const int threads = 256;",
             "const int threads = 256; float *w; CHECK(cudaMalloc(&w, 8)); CHECK(cudaMemset(w, 0, 8)); "
             "saxpy<<<1, 1>>>(1, w, w + 1, 1); CHECK(cudaGetLastError()); CHECK(cudaFree(w));")));
}

Test(shapes, what_is_right_already_need_not_be_written) {
    assert_full_marks(check_edited("saxpy", ARGS("if (i < n)", "if (i < n && a != 0 && x[i] != 0)")));
    assert_told(check_edited("saxpy", ARGS("if (i < n)", "if (i < n && i > 0)")), "incomplete-result",
                "y[0] is never written");
}

Test(shapes, a_kernel_may_skip_every_write_on_its_own_data) {
    assert_full_marks(check_edited("saxpy", ARGS("if (i < n)", "if (a != 0 && i < n)", "2.5f", "0")));
    assert_told(check_edited("saxpy", ARGS("if (i < n)", "if (a != 0 && i < n - 1)", "2.5f", "0")),
                "incomplete-result", "writes no result");
    assert_told(
        check_edited("dot-product", ARGS("if (threadIdx.x == 0)", "if (i < n && a[i] != 0)",
                                         "result, sums[0]", "result, a[i] * b[i]", "1.0f + i % 7", "0")),
        "inefficient", "atomic operations");
}

Test(shapes, a_reset_counts_even_where_it_changes_no_byte) {
    assert_full_marks(
        check_edited("dot-product", ARGS("CHECK(cudaMemcpy(d_a, a,",
                                         "CHECK(cudaMemset(d_a, 0, sizeof a)); CHECK(cudaMemset(d_b, 0, "
                                         "sizeof b)); CHECK(cudaMemset(d_result, 0, 4)); "
                                         "dot<<<7, THREADS>>>(d_a, d_b, d_result, N); "
                                         "CHECK(cudaGetLastError()); CHECK(cudaMemcpy(d_a, a,")));
}

Test(shapes, a_first_chunk_may_add_nothing) {
    assert_full_marks(check_edited(
        "dot-product",
        ARGS(
            "1.0f + i % 7", "i >= 1024", "(d_a, d_b, d_result, N);",
            "(d_a, d_b, d_result, 1024); dot<<<3, THREADS>>>(d_a + 1024, d_b + 1024, d_result, N - 1024);")));
}

Test(shapes, one_kernel_may_pass_between_two_buffers) {
    assert_full_marks(
        check_edited("dot-product",
                     ARGS("a[i] * b[i] : 0.0f", "a[i] * (b ? b[i] : 1) : 0.0f", "atomicAdd(result, sums[0])",
                          "result[blockIdx.x] = sums[0]", "THREADS 256", "THREADS 16",
                          "&d_result, sizeof result", "&d_result, sizeof a", "(d_a, d_b, d_result, N);",
                          "(d_a, d_b, d_result, N); dot<<<7, 16>>>(d_result, 0, d_a, 107); dot<<<1, "
                          "16>>>(d_a, 0, d_result, 7);")));
}

Test(shapes, nan_is_no_result) {
    assert_told(check_edited("dot-product", ARGS("result, sums[0])", "result, sums[0] * (0.0f / (n - N)))")),
                "wrong-result", "becomes NaN");
}

Test(shapes, no_tolerance_hides_a_lost_term_or_fraction) {
    assert_told(check_edited("dot-product", ARGS("i < n ?", "i < n - 1 ?")), "wrong-result",
                "result should become");
    assert_told(check_edited("dot-product", ARGS("__shared__ float", "__shared__ int")), "wrong-result",
                "your own inputs hide this");
}

Test(shapes, other_sizes_are_named) {
    assert_told(check_edited("dot-product", ARGS("N 1699", "N 4096")), "wrong-size", "length = 4096");
    assert_told(check_edited("transpose", ARGS("ROWS 72", "ROWS 104", "COLUMNS 104", "COLUMNS 72")),
                "wrong-size", "works with rows = 104 and columns = 72");
    assert_told(check_edited("transpose", ARGS("ROWS 72", "ROWS 32", "COLUMNS 104", "COLUMNS 32")),
                "wrong-size", "works with rows = 32 and columns = 32");
}

/* Every pixel is treated alike, so the sides swapped fit as well as any until a trial has white. */
Test(shapes, a_rare_mistake_is_not_taken_for_other_sizes) {
    assert_told(check_edited("colour-to-grey",
                             ARGS("grey[i] = 0.299f", "grey[i] = (int)(0.299f", "+ 0.5f;", "+ 1.5f) & 255;")),
                "wrong-result", "should become");
}

Test(shapes, a_sum_that_the_host_finishes_is_named) {
    assert_told(check_edited("dot-product", ARGS("atomicAdd(result, sums[0])", "result[blockIdx.x] = sums[0]",
                                                 "float result = 0.0f", "float result[7]", "result, expected",
                                                 "result[0], expected")),
                "missing-requirement", "leave 7 partial results");
}

Test(shapes, rows_may_have_a_pitch) {
    assert_full_marks(
        check_edited("transpose", ARGS("in[row * columns + column]", "in[row * 128 + column]",
                                       "cudaMalloc(&d_in, sizeof in)", "cudaMalloc(&d_in, ROWS * 512)",
                                       "cudaMemcpy(d_in, in, sizeof in,",
                                       "cudaMemcpy2D(d_in, 512, in, COLUMNS * 4, COLUMNS * 4, ROWS,")));
}

Test(shapes, blocks_of_one_thread_are_not_coalesced) {
    assert_told(check_edited("transpose", ARGS("TILE 16", "TILE 1")), "inefficient",
                "only 4 bytes of global memory at a time");
    assert_full_marks(check_edited("transpose", ARGS("TILE 16", "TILE 8")));
}

Test(shapes, the_best_of_several_kernels_counts) {
    assert_full_marks(check_edited(
        "transpose",
        ARGS("int main(void) {",
             "__global__ void plain(const float *in, float *out) { out[threadIdx.x * ROWS + blockIdx.x] = "
             "in[blockIdx.x * COLUMNS + threadIdx.x]; }\nint main(void) {",
             "int right = 0;",
             "plain<<<ROWS, COLUMNS>>>(d_in, d_out); CHECK(cudaGetLastError()); CHECK(cudaMemcpy(out, d_out, "
             "sizeof out, cudaMemcpyDeviceToHost)); int right = 0;")));
}

Test(shapes, a_result_shows_the_calls_the_output_and_the_counts) {
    Ran ran = check_text("vector-add", replaced(replaced(read_file(IN_PROJECT("reference/vector-add.cu")),
                                                         "if (i < n)", "if (i != 3)"),
                                                "<<<1, N>>>", "<<<1, 11>>>"));
    cr_assert(matches_schema("result", ran.out));
    const cJSON *map = cJSON_GetObjectItem(ran.json, "output_map");
    cr_assert_str_eq(json_text_at(map, "states"), "rrrurrrrrr");
    cr_assert_str_eq(json_text_at(map, "writers"), "0 1 2 - 4 5 6 7 8 9");
    cr_assert_str_eq(cJSON_PrintUnformatted(cJSON_GetObjectItem(map, "out_of_bounds")),
                     "[{\"index\":10,\"thread\":10,\"line\":19}]");
    char *timeline = cJSON_PrintUnformatted(cJSON_GetObjectItem(ran.json, "timeline"));
    assert_contains(timeline,
                    "{\"name\":\"cudaMalloc\",\"kind\":\"allocate\",\"line\":31,\"detail\":\"40 bytes\"");
    assert_contains(timeline, "\"line\":37,\"detail\":\"add: 1 block of 11 threads\"");

    /* 2003 floats fill 251 sectors, in 63 requests. */
    ran = cudagrade(ARGS("run", IN_PROJECT("reference/saxpy.cu"), "--counts"));
    assert_contains(ran.err, "  20  3.98 (3.98)     3.98 (3.98)");
}
