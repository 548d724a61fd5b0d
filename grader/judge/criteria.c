#include "grader/judge/criteria.h"

CriterionKind criterion_of(FindingId id) {
    switch (id) {
    case FINDING_COMPILE_ERROR:
        return CRITERION_BUILDS;
    case FINDING_LEAK:
    case FINDING_DOUBLE_FREE:
    case FINDING_INVALID_FREE:
        return CRITERION_CLEANUP;
    case FINDING_INEFFICIENT:
        return CRITERION_EFFICIENCY;
    case FINDING_UNCHECKED_ERROR:
        return CRITERION_ERROR_HANDLING;
    case FINDING_BAD_LAUNCH:
    case FINDING_BAD_GRAPH:
    case FINDING_BAD_ARGUMENT:
    case FINDING_TIMEOUT:
    case FINDING_RESOURCE_LIMIT:
    case FINDING_NO_LAUNCH:
    case FINDING_WRONG_RESULT:
    case FINDING_INCOMPLETE_RESULT:
    case FINDING_NOT_COPIED_BACK:
    case FINDING_LAUNCH_DEPENDENT:
    case FINDING_NOT_PARALLEL:
    case FINDING_WRONG_SIZE:
    case FINDING_MISSING_REQUIREMENT:
    case FINDING_HOST_COMPUTED:
        return CRITERION_RESULT;
    default:
        return CRITERION_MEMORY_SAFETY;
    }
}

bool criteria_is_memory_mistake(FindingId id) {
    return criterion_of(id) == CRITERION_MEMORY_SAFETY;
}

bool criteria_can_lose_result(FindingId id) {
    return criterion_of(id) != CRITERION_CLEANUP && criterion_of(id) != CRITERION_EFFICIENCY;
}

bool criteria_can_spoil_result(FindingId id) {
    return criteria_can_lose_result(id) && id != FINDING_MISSING_SYNC && id != FINDING_HOST_OVERRUN &&
           id != FINDING_HOST_TOUCHES_DEVICE;
}

bool criteria_have_finding(const Findings *findings, CriterionKind kind) {
    for (guint i = 0; i < findings_count(findings); i++)
        if (criterion_of(findings_at(findings, i)->id) == kind)
            return true;
    return false;
}
