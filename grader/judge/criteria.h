/* Which criterion each finding bears on. */
#pragma once

#include "grader/course/course.h"

/* The one under which it costs points. */
CriterionKind criterion_of(FindingId id);

bool criteria_have_finding(const Findings *findings, CriterionKind kind);
bool criteria_is_memory_mistake(FindingId id);

/* Whether the mistake can keep a right result from being computed, or from reaching the host. */
bool criteria_can_lose_result(FindingId id);

/* Whether it can make the values on the device wrong. */
bool criteria_can_spoil_result(FindingId id);
