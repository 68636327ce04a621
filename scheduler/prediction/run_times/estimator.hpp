// Estimates run times from what a learner knows: by a weighted mode, or by a Gaussian process where
// parameters vary.
#pragma once

#include <map>

#include "scheduler/prediction/run_times/gaussian_process.hpp"
#include "scheduler/prediction/run_times/learner.hpp"

namespace blomers::run_times {

/// Keeps each family's fit for the next of its tasks. The learner must outlive it, unchanged.
class Estimator {
 public:
  explicit Estimator(const Learner& learner) : learner_(learner) {}

  Estimate estimate(const Work& work);

 private:
  struct Family {
    std::vector<EarlierRun> earlier_runs;
    std::map<int, GaussianProcess> fits;  ///< by cores
  };

  static Estimate by_fit(Family& family, const Work& work);

  const Learner& learner_;
  std::map<std::string, Family> families_;
};

}  // namespace blomers::run_times
