#include "planner/baselines/algorithms.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "core/text.hpp"

namespace blomers::planner {

std::string_view name_of(model::Algorithm algorithm) {
  return std::ranges::find(algorithms, algorithm, &NamedAlgorithm::algorithm)->name;
}

model::Algorithm algorithm_named(std::string_view name) {
  std::vector<std::string_view> known;
  std::string list;
  for (const NamedAlgorithm& entry : algorithms) {
    if (equals_ignoring_case(entry.name, name)) return entry.algorithm;
    known.push_back(entry.name);
    list.append(list.empty() ? "" : ", ").append(entry.name);
  }
  throw InputError("unknown algorithm " + in_quotes(name) + " (there are " + list + ")" +
                   did_you_mean(name, known));
}

}  // namespace blomers::planner
