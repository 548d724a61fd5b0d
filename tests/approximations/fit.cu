// Derives harness/device/approximate_tables.h from a GPU's answers, and prints it.
//
// A result is a sum cut to a float, so it bounds that sum from both sides. Least squares over a segment's
// 2^17 results comes close to its coefficients; the roundest ones nearby that keep every bound are taken.
#include <algorithm>
#include <cinttypes>
#include <cmath>
#include <functional>
#include <vector>

#include "harness/device/interpolation.h"
#include "tests/approximations/card.cuh"

constexpr uint32_t OFFSETS = 1 << OFFSET_BITS;

// low <= sum < high
struct Bound {
    uint32_t offset;
    int64_t low, high;
};

// One way of asking about a table: the input that reaches a position, or NAN for none.
struct Question {
    Instruction instruction;
    std::function<float(uint32_t)> input_at;
    bool answer_lacks_one; // it is the sum minus 1
};

static void add_bounds(const Question &question, uint32_t segment, std::vector<Bound> &bounds) {
    std::vector<uint32_t> words(OFFSETS);
    for (uint32_t offset = 0; offset < OFFSETS; offset++)
        words[offset] = same_bits<uint32_t>(question.input_at(segment * OFFSETS + offset));
    ask_card(question.instruction, words.data(), OFFSETS);
    const int64_t finest = question.instruction == LG2 ? 1 << (SUM_BITS - LG2_BITS) : 1, one = 1LL << SUM_BITS;
    for (uint32_t offset = 0; offset < OFFSETS; offset++) {
        float answer = fabsf(same_bits<float>(words[offset]));
        if (std::isnan(answer))
            continue;
        int64_t low = std::ldexp(answer, SUM_BITS);
        int64_t high = std::max<int64_t>(std::ldexp(nextafterf(answer, INFINITY), SUM_BITS), low + finest);
        bounds.push_back(question.answer_lacks_one ? Bound{offset, one - high, one - low} : Bound{offset, low, high});
    }
}

// Solves the weighted normal equations for the constant, linear and quadratic terms.
static void estimate(const std::vector<Bound> &bounds, long double coefficients[3]) {
    long double rows[3][4] = {};
    for (const Bound &bound : bounds) {
        long double width = bound.high - bound.low;
        long double terms[] = {1, (long double)bound.offset, (long double)truncated_square(bound.offset),
                               bound.low + width / 2};
        for (int i = 0; i < 3; i++)
            for (int j = 0; j < 4; j++)
                rows[i][j] += terms[i] * terms[j] / (width * width);
    }
    for (int pivot = 0; pivot < 3; pivot++) {
        for (int i = 0; i < 3; i++) {
            long double factor = i == pivot ? 0 : rows[i][pivot] / rows[pivot][pivot];
            for (int j = 0; j < 4; j++)
                rows[i][j] -= factor * rows[pivot][j];
        }
    }
    for (int i = 0; i < 3; i++)
        coefficients[i] = rows[i][3] / rows[i][i];
}

// Sets the constant term, if there is one that keeps every bound.
static bool complete(Parabola &parabola, const std::vector<Bound> &bounds) {
    int64_t low = INT64_MIN, high = INT64_MAX;
    for (const Bound &bound : bounds) {
        int64_t rest = parabola_at({0, parabola.linear, parabola.quadratic}, bound.offset);
        low = std::max(low, bound.low - rest);
        high = std::min(high, bound.high - rest);
        if (low >= high)
            return false;
    }
    parabola.constant = low;
    return true;
}

static bool fit(Parabola &parabola, const std::vector<Bound> &bounds) {
    long double near[3];
    estimate(bounds, near);
    for (int step = 8; step > 0; step /= 2) {
        for (int linear : {0, -1, 1}) {
            for (int quadratic : {0, -1, 1, -2, 2, -3, 3}) {
                parabola.linear = (lroundl(near[1] / step) + linear) * step;
                parabola.quadratic = (lroundl(near[2] / step) + quadratic) * step;
                if (complete(parabola, bounds))
                    return true;
            }
        }
    }
    return false;
}

static void print_table(const char *name, uint32_t segments, const std::vector<Question> &questions) {
    printf("\nstatic const Parabola %s_table[%u] = {", name, segments);
    for (uint32_t segment = 0; segment < segments; segment++) {
        std::vector<Bound> bounds;
        for (const Question &question : questions)
            add_bounds(question, segment, bounds);
        Parabola parabola;
        if (!fit(parabola, bounds)) {
            fprintf(stderr, "no parabola gives segment %u of %s\n", segment, name);
            exit(1);
        }
        printf("%s{%" PRId64 ", %d, %d},", segment % 3 ? " " : "\n    ", parabola.constant, parabola.linear,
               parabola.quadratic);
    }
    printf("\n};\n");
}

static float after(float start, uint32_t floats) {
    return same_bits<float>(same_bits<uint32_t>(start) + floats);
}

// The hardware answers for 1 itself without its tables.
static float after_one(uint32_t position) {
    return position ? after(1, position) : NAN;
}

static float rcp_input(uint32_t position) {
    return position % 2 ? NAN : after(1, position / 2);
}

// A quarter turn has 2^23 positions.
static float sin_input(uint32_t position) {
    double exact = std::ldexp(position, -25) / (float)(1 / (2 * M_PI));
    return (float)exact < exact ? after(exact, 1) : (float)exact;
}

static float tanh_input(uint32_t position) {
    for (int binade = 0; binade < TANH_BINADES; binade++) {
        uint32_t positions = OFFSETS << tanh_segment_bits[binade];
        if (position < positions)
            return std::ldexp(1 + (float)position / positions, TANH_FIRST_EXPONENT + binade);
        position -= positions;
    }
    return NAN;
}

int main() {
    uint32_t tanh_segments = 0;
    for (int bits : tanh_segment_bits)
        tanh_segments += 1 << bits;
    printf("/* Written by tests/approximations/fit.cu, from a GPU's answers. */\n#pragma once\n\n"
           "#include \"harness/device/interpolation.h\"\n\n/* clang-format off */");
    print_table("rcp", 128, {{RCP, rcp_input}});
    print_table("rsqrt", 128, {{RSQRT, after_one}});
    print_table("sqrt", 128, {{SQRT, after_one}});
    print_table("ex2", 64, {{EX2, [](uint32_t position) { return std::ldexp((float)position, -23); }}});
    print_table("lg2", 64, {{LG2, after_one}, {LG2, [](uint32_t position) { return after(0.5F, position); }, true}});
    print_table("sin", 64, {{SIN, sin_input}});
    print_table("tanh", tanh_segments, {{TANH, tanh_input}});
    printf("/* clang-format on */\n");
}
