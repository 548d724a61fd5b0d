/* The findings of the result group, in words. */
#pragma once

#include "grader/trial/attempt.h"

void report_no_launch(Findings *findings, const Run *run);
void report_no_output(Findings *findings, const Step *launch);
void report_too_few_inputs(Findings *findings, const Exercise *exercise, const Episode *episode);
void report_unset_inputs(Findings *findings, const Attempt *attempt);
void report_applied_twice(Findings *findings, const Exercise *exercise, const Attempt *attempt,
                          const Step *other);
void report_not_in_place(Findings *findings, const Exercise *exercise, const Attempt *attempt);
void report_repeated_work(Findings *findings, const Attempt *attempt);
void report_too_little_read(Findings *findings, const Exercise *exercise, const Episode *episode,
                            uint64_t read_bytes);
void report_cramped_output(Findings *findings, const Exercise *exercise, const Allocation *written);
void report_partial_results(Findings *findings, const Attempt *attempt, size_t parts);
void report_wrong_type(Findings *findings, const Attempt *attempt, const ElementType *used,
                       const Array *wanted, bool is_throughout);
void report_wrong_dimensions(Findings *findings, const Exercise *exercise, const Attempt *attempt);
void report_larger_arrays(Findings *findings, const Exercise *exercise, const Attempt *attempt);
void report_wrong_size(Findings *findings, const Exercise *exercise, const Attempt *attempt, size_t size);

/* `wrong-result` or `incomplete-result`, from the attempt's own trial or its failed one. */
void report_wrong_values(Findings *findings, const Exercise *exercise, const Attempt *attempt);
void report_launch_dependent(Findings *findings, const Exercise *exercise, const Attempt *attempt,
                             const Trial *trial);
void report_not_copied_back(Findings *findings, const Attempt *attempt);
void report_not_parallel(Findings *findings, const Exercise *exercise, const Attempt *attempt);
void report_too_many_threads(Findings *findings, const Exercise *exercise, const Step *launch);
void report_not_managed(Findings *findings, const Attempt *attempt);
