// Holds harness/device/approximate.c to a GPU: each instruction on all 2^32 inputs.
#include <atomic>
#include <cfloat>
#include <cmath>
#include <thread>
#include <vector>

extern "C" {
#include "harness/device/approximate.h"
}
#include "tests/approximations/card.cuh"

static float flushed(float value, bool flushes) {
    return flushes && fabsf(value) < FLT_MIN ? copysignf(0, value) : value;
}

static uint32_t word_of(float value) {
    return std::isnan(value) ? 0x7FFFFFFF : same_bits<uint32_t>(value);
}

static uint32_t word_of(double value) {
    return same_bits<uint64_t>(value) >> 32 ^ same_bits<uint64_t>(value);
}

static uint32_t modelled(Instruction instruction, bool flushes, uint32_t input) {
    float a = flushed(same_bits<float>(input), flushes);
    switch (instruction) {
#define X(name, spelling, model) \
    case name: return word_of(flushed(model(a), flushes));
        FLOAT_INSTRUCTIONS(X)
#undef X
#define X(name, spelling, model) \
    case name: return word_of(model(same_bits<float>(companion(input)), a));
        DIVISIONS(X)
#undef X
#define X(name, spelling, model) \
    case name: return word_of(model(same_bits<double>((uint64_t)input << 32 | companion(input))));
        DOUBLE_INSTRUCTIONS(X)
#undef X
    }
    return 0;
}

static bool compare(Instruction instruction, const char *spelling) {
    constexpr uint64_t INPUTS = 1ULL << 32, CHUNK = 1 << 20, SHOWN = 5;
    const bool flushes = strstr(spelling, ".ftz");
    std::atomic<uint64_t> next{0}, differences{0};
    auto work = [&] {
        uint32_t *words;
        require(cudaMallocHost(&words, CHUNK * sizeof *words));
        for (uint64_t first; (first = next.fetch_add(CHUNK)) < INPUTS;) {
            for (uint32_t i = 0; i < CHUNK; i++)
                words[i] = first + i;
            ask_card(instruction, words, CHUNK);
            for (uint32_t i = 0; i < CHUNK; i++) {
                uint32_t input = first + i, ours = modelled(instruction, flushes, input);
                if (ours != words[i] && differences++ < SHOWN)
                    printf("%s of %08x is %08x, not %08x\n", spelling, input, words[i], ours);
            }
        }
        require(cudaFreeHost(words));
    };
    std::vector<std::thread> threads;
    for (unsigned i = 0; i < std::thread::hardware_concurrency(); i++)
        threads.emplace_back(work);
    for (std::thread &thread : threads)
        thread.join();
    printf("%s: %lu differences\n", spelling, differences.load());
    fflush(stdout);
    return differences == 0;
}

int main() {
    bool agrees = true;
#define X(name, spelling, model) agrees &= compare(name, spelling);
    INSTRUCTIONS(X)
    return !agrees;
}
