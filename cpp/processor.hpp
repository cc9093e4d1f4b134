// Running a kernel with the instructions that x86-64 has gained since 2013, where they are there.
#pragma once

namespace mtgauge {

#if defined(__GNUC__) && defined(__x86_64__) && !defined(MTGAUGE_PORTABLE)

// A second copy of `work` and of all that it calls, from the same source.
template <typename Work>
[[gnu::target("avx2,bmi,bmi2,popcnt"), gnu::flatten]] void run_with_avx2(Work work) {
    work();
}

template <typename Work>
void run_on_this_processor(Work work) {
    const bool is_recent = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                           __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
    is_recent ? run_with_avx2(work) : work();
}

#else

template <typename Work>
void run_on_this_processor(Work work) {
    work();
}

#endif

}  // namespace mtgauge
