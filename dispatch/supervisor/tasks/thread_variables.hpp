// The variables that tell numerical libraries and language runtimes how many threads to start.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace blomers::dispatch {

/// These libraries follow the first variable unless they have their own, so a user who sets that one has
/// spoken for all of them.
inline constexpr std::array<std::string_view, 5> openmp_variables{
    "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS", "NUMEXPR_NUM_THREADS"};
inline constexpr std::array<std::string_view, 6> other_thread_variables{
    "NUMBA_NUM_THREADS",  "JULIA_NUM_THREADS", "RAYON_NUM_THREADS",
    "POLARS_MAX_THREADS", "GOMAXPROCS",        "PYTHON_CPU_COUNT"};

/// Adds those that neither `environment` nor this process's own has.
void add_thread_variables(std::vector<std::string>& environment, int cores);

/// Shell text that does the same.
std::string thread_variables_script(int cores);

}  // namespace blomers::dispatch
