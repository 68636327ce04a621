// Turns the parameters of runs into the terms of a regression.
#pragma once

#include <span>

#include "scheduler/prediction/run_times/regression.hpp"
#include "scheduler/prediction/run_times/work.hpp"

namespace blomers::run_times {

/// Each parameter may multiply the time by a factor of its own: for a number, a power of it with a gentle
/// bend; for a word, anything. A word that hardly ever repeats, such as a file's name, is left to the noise.
class Features {
 public:
  /// Adds columns for the parameters that vary among `works`, which must outlive it. `tasks` is how many of
  /// them are not repeats of another.
  Features(std::span<const Work* const> works, std::size_t tasks, Design& design);

  void add_terms(const Parameters& parameters, Terms& terms) const;

 private:
  struct Number {
    std::string_view name;
    double low = 0;  ///< these three are of its logarithm
    double high = 0;
    double centre = 0;
    int column = 0;  ///< of the power; those of the bend follow
    int bends = 0;
  };
  struct Word {
    std::string_view name;
    std::map<std::string_view, int> columns;
  };

  void add_number(std::string_view name, std::vector<double> values, Design& design);

  std::vector<Number> numbers_;
  std::vector<Word> words_;
};

}  // namespace blomers::run_times
