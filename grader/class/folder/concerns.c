#include "grader/class/folder/concerns.h"

GPtrArray *result_mistakes(const Result *result) {
    GPtrArray *ids = g_ptr_array_new();
    FOR_EACH(finding, result->findings) {
        if (!g_ptr_array_find_with_equal_func(ids, finding->id, g_str_equal, NULL))
            g_ptr_array_add(ids, (void *)finding->id);
    }
    return ids;
}

bool result_is_disputed(const Result *result) {
    return result->cross_check.verdict == CROSS_ONLY_CUDAGRADE ||
           result->cross_check.verdict == CROSS_ONLY_SANITIZER;
}

const char *result_attempt_concern(const Result *result) {
    return *result->attempt_note ? result->attempt_note : NULL;
}

const char *result_passed_over(const Result *result) {
    TextList paths = result->submission.passed_over;
    return paths.count > 0 && !result->override.is_present ? paths.items[0] : NULL;
}
