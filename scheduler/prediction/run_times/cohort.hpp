// Predicts the run times of a group of similar tasks together, from earlier runs and from those that still
// run.
#pragma once

#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "scheduler/prediction/run_times/earlier_run.hpp"
#include "scheduler/prediction/run_times/estimate_bias.hpp"
#include "scheduler/prediction/run_times/features.hpp"

namespace blomers::run_times {

struct Member {
  Work work;  ///< as `within_family` gives it
  int family = 0;
  bool has_ended = false;
  /// The `residual` of the task that prepares its input, since a large sample is slow in every stage.
  double upstream = 0;
};

struct CohortRun : EarlierRun {
  int family = 0;
  bool current = false;  ///< it is of one of the members' own jobs
};

/// For the members that no run tells of.
struct Fallback {
  Seconds without_guess{0};
  Bias bias;             ///< of their real times, over their guesses or `without_guess`
  bool literal = true;   ///< plan on those times as they are, until one is overrun
  double spread = 0.35;  ///< of the members' own times
};

/// Each member is predicted by the first of these that applies. All times are at speed 1.
///
///     mode      all earlier runs were of this very work       their weighted mode
///     recall    this item has run before                      its own time, and how repeats have differed
///     fit       similar work has run                          a regression on the parameters
///     fallback  nothing has, or the user knows better         the guess, and how guesses have turned out
class Cohort {
 public:
  struct Prediction {
    Seconds mean{0};  ///< of the whole run, as if it had not started
    double own_spread = 0;
    double shared_spread = 0;
    bool from_runs = false;
  };

  /// One possible truth about what the members share.
  struct Draw {
    Regression::Draw fit;
    Regression::Draw recall;
    double fallback_level = 0;
    double fallback_spread = 0;
  };

  /// There must be a member, and all must have as many cores. The runs are newest first, and must outlive it.
  Cohort(std::vector<Member> members, std::vector<CohortRun> runs, const Fallback& fallback);

  const std::vector<Member>& members() const { return members_; }
  const Prediction& prediction(std::size_t member) const { return entries_[member].prediction; }
  /// Given how long it has run.
  Estimate estimate(std::size_t member) const;
  /// How much longer it takes than is usual in the cohort, as a logarithm.
  double residual(std::size_t member) const { return entries_[member].log_time - usual_log_time_; }
  /// The logarithm of the members' mean time over their guesses, if runs tell of it.
  std::optional<Gaussian> guess_ratio() const;

  /// `user_error` is a standard normal draw that all of the user's cohorts share.
  Draw draw(double user_error, Random& random) const;
  /// A whole run time, longer than it has run. `surprise` is what `surprise_in` gave for its upstream task.
  Seconds sample(const Draw& drawn, std::size_t member, double surprise, Random& random) const;
  double surprise_in(std::size_t member, Seconds sampled) const;

 private:
  enum class Source { mode, recall, fit, fallback };

  struct Entry {
    Source source = Source::fit;
    Terms terms;
    double offset = 0;  ///< what is added to the terms, or stands for them
    Prediction prediction;
    Estimate mode;
    double log_time = 0;  ///< as it was, or is now expected, over its guess
  };

  /// The runs of one item.
  struct History {
    const CohortRun* newest = nullptr;
    double log_time = 0;  ///< smoothed
  };

  std::span<const CohortRun> runs_to_fit() const;
  void choose_modes();
  void choose_recalls();
  const History* history_of(const Member& member) const;
  void fit_parameters();
  Design::Column level_column(double log_time, Design& design) const;
  Terms terms_of(const Work& work, bool current, double upstream) const;
  std::vector<Observation> censored_observations(bool of_recalls) const;
  void predict_by_fit();
  void predict_by_recall();
  void predict_by_fallback();
  void learn_from_overruns();
  void set_residuals();

  std::vector<Member> members_;
  std::vector<CohortRun> runs_;
  Fallback fallback_;
  std::vector<Entry> entries_;
  std::unordered_map<std::size_t, History> histories_;  ///< by the hash of the item
  std::vector<Observation> repeats_;                    ///< oldest first
  std::size_t current_runs_ = 0;
  double usual_log_time_ = 0;

  std::optional<Features> features_;
  std::optional<Regression> fit_;
  std::optional<Regression> recall_;
  double log_guess_ = 0;  ///< the centre of `guess_column_`
  int guess_column_ = 0;  ///< these three are 0 if there is none
  int current_column_ = 0;
  int upstream_column_ = 0;
};

}  // namespace blomers::run_times
