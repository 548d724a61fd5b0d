#include "grader/judge/measures.h"

/* A measure of some counts. `excess` picks the line to blame. */
typedef struct {
    double value, excess;
} Reading;

static Reading ratio(uint64_t used, uint64_t least) {
    return (Reading){least ? (double)used / (double)least : 0, (double)used - (double)least};
}

static Reading share(uint64_t part, uint64_t whole) {
    return (Reading){whole ? (double)part / (double)whole : 0, (double)part};
}

static Reading worse(Reading a, Reading b) {
    return (Reading){MAX(a.value, b.value), MAX(a.excess, b.excess)};
}

static Reading read_measure(MeasureId measure, const EfficiencyCounts *counts, InputSize inputs) {
    switch (measure) {
    case MEASURE_SECTOR_RATIO:
        return worse(ratio(counts->global_loads.sectors, counts->global_loads.fewest_sectors),
                     ratio(counts->global_stores.sectors, counts->global_stores.fewest_sectors));
    case MEASURE_BANK_RATIO:
        return worse(ratio(counts->shared_loads.wavefronts, counts->shared_loads.fewest_wavefronts),
                     ratio(counts->shared_stores.wavefronts, counts->shared_stores.fewest_wavefronts));
    case MEASURE_DIVERGENT_SHARE:
        return share(counts->divergent_branches, counts->branches);
    case MEASURE_IDLE_SHARE:
        return share(counts->idle_threads, counts->threads);
    case MEASURE_LOADS_PER_INPUT:
        return share(counts->global_loads.bytes, inputs.total_bytes);
    default:
        return share(counts->global_atomics, inputs.most_elements);
    }
}

static const struct {
    const char *before, *after, *label, *hint;
} wording[MEASURE_COUNT] = {
    [MEASURE_SECTOR_RATIO] =
        {"global memory is accessed in", "times as many 32-byte sectors as the data fills",
         "neighbouring threads are far apart in memory here",
         "let threads with neighbouring threadIdx.x use neighbouring addresses, both to read and to "
         "write; shared memory can reorder the data in between"},
    [MEASURE_BANK_RATIO] =
        {"shared memory takes", "times as many turns as it would without bank conflicts",
         "threads of a warp meet in one bank here",
         "words that are 32 apart share a bank; lay the array out so that a warp's words are not"},
    [MEASURE_DIVERGENT_SHARE] =
        {"a share of", "of the branches splits a warp", "threads of a warp part ways here",
         "give the work to neighbouring threads, so that a whole warp goes the same way"},
    [MEASURE_IDLE_SHARE] = {"a share of", "of the threads does nothing", "too many threads start here",
                            "work out the number of blocks from the size of the data"},
    [MEASURE_LOADS_PER_INPUT] =
        {"each input is read from global memory", "times on average", "most reads are here",
         "let the block read what it needs into shared memory once, wait with __syncthreads(), and "
         "compute from there"},
    [MEASURE_ATOMICS_PER_INPUT] = {
        "there are", "atomic operations on global memory for each element of the input",
        "most of them are here",
        "combine a block's values in shared memory first, and add only the block's total to the result"}};

static Location worst_location(MeasureId measure, const Efficiency *efficiency, InputSize inputs) {
    g_autoptr(GArray) lines = efficiency_lines(efficiency);
    Location worst = 0;
    double most = 0;
    for (guint i = 0; i < lines->len; i++) {
        const EfficiencyLine *line = &g_array_index(lines, EfficiencyLine, i);
        double excess = read_measure(measure, &line->counts, inputs).excess;
        if (excess > most) {
            most = excess;
            worst = line->location;
        }
    }
    return worst;
}

bool measures_are_met(const Thresholds *thresholds, const Efficiency *efficiency, InputSize inputs,
                      uint64_t output_bytes_loaded, Findings *findings) {
    EfficiencyCounts total = efficiency_total(efficiency);
    total.global_loads.bytes -= MIN(output_bytes_loaded, total.global_loads.bytes);
    for (int measure = 0; measure < MEASURE_COUNT; measure++) {
        double value = read_measure(measure, &total, inputs).value, most = thresholds->most[measure];
        if (value <= most)
            continue;
        Finding *finding =
            findings_add(findings, FINDING_INEFFICIENT, worst_location(measure, efficiency, inputs),
                         "%s %.3g %s, but the task allows %g", wording[measure].before, value,
                         wording[measure].after, most);
        finding_label(finding, "%s", wording[measure].label);
        finding_hint(finding, "%s", wording[measure].hint);
        return false;
    }
    return true;
}

static const struct {
    const char *name, *label, *hint;
} techniques[TECHNIQUE_END] = {
    [TECHNIQUE_SHARED_MEMORY] =
        {"shared memory", "nothing that is stored here was read from shared memory",
         "let the threads of a block put their values into a `__shared__` array, wait with "
         "__syncthreads(), and compute the result from that array"},
    [TECHNIQUE_CONSTANT_MEMORY] =
        {"constant memory", "nothing that is stored here was read from constant memory",
         "declare a `__constant__` array, fill it with cudaMemcpyToSymbol before the launch, and "
         "let the kernel read that array"},
    [TECHNIQUE_WARP_SHUFFLES] =
        {"warp shuffles", "nothing that is stored here came from another lane by a shuffle",
         "let the lanes of a warp hand their values to one another with __shfl_down_sync or its "
         "like, and compute the result from what those return"},
    [TECHNIQUE_TENSOR_CORES] = {"tensor cores", "nothing that is stored here was multiplied by a tensor core",
                                "load tiles of the factors with wmma::load_matrix_sync, multiply them with "
                                "wmma::mma_sync, and store the sums that it makes"}};

void measures_report_unused(Findings *findings, Technique technique, Location store) {
    Finding *finding =
        findings_add(findings, FINDING_INEFFICIENT, store,
                     "the result does not pass through %s, as the task asks", techniques[technique].name);
    finding_label(finding, "%s", techniques[technique].label);
    finding_hint(finding, "%s", techniques[technique].hint);
}
