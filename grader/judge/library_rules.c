#include "grader/judge/library_rules.h"

const Finding *library_rules_report_forbidden(const Exercise *exercise, const Run *run, Findings *findings) {
    for (Library library = 0; library < LIBRARY_COUNT; library++) {
        if (!(exercise->forbidden_libraries & library_bit(library)) || !run->library_uses[library])
            continue;
        Finding *finding =
            findings_add(findings, FINDING_MISSING_REQUIREMENT, run->library_uses[library],
                         "the program uses %s, which this exercise forbids", library_name(library));
        finding_label(finding, "the library's code runs here");
        finding_hint(finding, "write this step yourself, in a kernel of your own");
        return finding;
    }
    return NULL;
}

void library_rules_note_uncredited(const Exercise *exercise, const Location *uses, Finding *finding) {
    for (Library library = 0; library < LIBRARY_COUNT; library++)
        if (exercise->uncredited_libraries & library_bit(library))
            finding_relate(finding, uses[library], "the kernels of %s do not count as your own",
                           library_name(library));
}

bool library_rules_any_used(const Run *run) {
    for (Library library = 0; library < LIBRARY_COUNT; library++)
        if (run->library_uses[library])
            return true;
    return false;
}
