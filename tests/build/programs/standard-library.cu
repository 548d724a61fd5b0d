// What C++ finds without its being named: operators, specialisations, conversions and deduction guides.
#include <algorithm>
#include <array>
#include <chrono>
#include <iomanip>
#include <iostream>
#include <numeric>
#include <sstream>
#include <vector>

using namespace std;

template <class T, class F> __global__ void apply_to(T *values, F change) {
    T *copy = new T(values[threadIdx.x]);
    values[threadIdx.x] = change(*copy);
    delete copy;
}

struct Twice {
    __device__ int operator()(int x) const { return 2 * max(x, 1); }
};

int main() {
    vector host{3, 1, 2, 0};
    sort(begin(host), end(host), greater<>());
    int *values;
    cudaMalloc(&values, host.size() * sizeof(int));
    cudaMemcpy(values, host.data(), host.size() * sizeof(int), cudaMemcpyHostToDevice);
    apply_to<<<1, 4>>>(values, Twice());
    cudaError_t status = cudaMemcpy(host.data(), values, host.size() * sizeof(int), cudaMemcpyDeviceToHost);

    // Without the right operator, a text is printed as an address and a character as a number.
    ostringstream text;
    text << "sum" << ' ' << setw(4) << accumulate(host.begin(), host.end(), 0) << ' ' << status;
    auto [only] = array<char, 1>{'x'};
    cout << text.str() + "!"s << ' ' << only << ' ' << sizeof only << ' ' << (1s + 5ms).count() << ' '
         << (make_pair(1, 2) < make_pair(1, 3)) << ' ' << abs(-0.5) << endl;
    for (int index : {0, 4})
        cout << host.at(index) << '\n';
}
