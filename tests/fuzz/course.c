/* A course file is read whole, or refused with a reason. */
#include <sys/mman.h>
#include <unistd.h>

#include "grader/course/course.h"
#include "grader/course/function_driver.h"
#include "tests/fuzz/target.h"

static void check_function(const Exercise *exercise) {
    const Function *function = exercise->function;
    for (const Case *c = exercise->cases; c < exercise->cases + exercise->case_count; c++)
        for (unsigned i = 0; i < function->output_count; i++)
            g_assert_cmpuint(function_extent(&function->outputs[i], c).count, <=,
                             (size_t)FUNCTION_MAX_MB << 20);
    g_autoptr(SourceSet) source = source_set_new(true);
    function_driver_add(source, function, exercise->submit[0]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int file = memfd_create("course", 0);
    g_assert_true(write(file, data, size) == (ssize_t)size);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", file);
    g_autoptr(GError) error = NULL;
    Course *course = course_read(path, PROJECT_DIR "/exercises", &error);
    g_assert_true(!course != !error);
    for (unsigned i = 0; course && i < course->exercise_count; i++) {
        const Exercise *exercise = &course->exercises[i];
        g_assert_true(exercise_max_score(exercise) > 0);
        if (exercise->function)
            check_function(exercise);
        if (exercise->is_declared)
            continue;
        g_assert_true(exercise->size >= 1 && exercise->size <= MAX_ELEMENTS);
        g_free(array_name_element(&exercise->arrays.output, exercise->size - 1));
        g_free(arrays_describe_dimensions(&exercise->arrays));
    }
    course_free(course);
    close(file);
    return 0;
}
