#include "scheduler/prediction/run_times/cohort.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/text.hpp"
#include "scheduler/prediction/run_times/weighted_mode.hpp"

namespace blomers::run_times {
namespace {

constexpr std::size_t most_fitted = 192;  ///< of the runs, and of the running members
constexpr std::size_t most_in_mode = 64;
/// With this many runs of the members' own jobs, those of earlier jobs are not fitted.
constexpr std::size_t enough_runs = 30;
/// With fewer, the guess is part of the prior.
constexpr std::size_t few_runs = 12;

// Priors for the logarithm of a time.
constexpr double unknown_variance = 9;
constexpr Gaussian power_of_guess{1, 0.09};
constexpr Gaussian power_of_upstream{0.5, 0.12};
constexpr Gaussian change_between_jobs{0, 0.06};
constexpr double power_of_unseen_input = 0.5;
constexpr double repeat_spread = 0.08;
constexpr double repeat_variance = 0.002;
constexpr double changed_repeat_variance = 0.09;

/// A task that the model says must have ended has met something else, and goes on for about half as long
/// again.
constexpr double outlier_chance = 0.01;
constexpr double outlier_extra = 0.5;

double log_of(Seconds time) {
  return std::log(std::max(time, shortest_run).count());
}

std::size_t hash_of(int family, std::string_view item) {
  return std::hash<std::string_view>{}(item)*31 + static_cast<std::size_t>(family);
}

std::size_t hash_of(int family, const Parameters& parameters) {
  std::size_t hash = 1;
  for (const auto& [name, value] : parameters) hash = hash * 1'000'003 + hash_of(family, value);
  return hash;
}

std::size_t identity_of(int family, const Work& work) {
  return work.item.empty() ? hash_of(family, work.parameters) : hash_of(family, work.item);
}

/// Equal, but for a parameter that only one has.
bool agree(const Parameters& a, const Parameters& b) {
  return std::ranges::all_of(a, [&](const auto& parameter) {
    const auto other = b.find(parameter.first);
    return other == b.end() ? parameter.first == input_parameter : other->second == parameter.second;
  });
}

/// The logarithm of a time, which is known to be above `elapsed`.
struct TimeLeft {
  double median = 0;
  double spread = 0;
  Noise noise = Noise::normal;
  Seconds elapsed{0};

  double log_survival_so_far() const {
    return elapsed > Seconds{0} ? log_survival(noise, (log_of(elapsed) - median) / spread).value : 0;
  }

  /// The whole time that this share of such runs exceed.
  Seconds exceeded_by(double share, double so_far) const {
    return std::max(elapsed,
                    Seconds{std::exp(median + spread * quantile_at(noise, so_far + std::log(share)))});
  }

  static double chance_of_outlier(double so_far) {
    return outlier_chance * -std::expm1(so_far) / (outlier_chance + std::exp(so_far));
  }
};

}  // namespace

Cohort::Cohort(std::vector<Member> members, std::vector<CohortRun> runs, const Fallback& fallback)
    : members_(std::move(members)),
      runs_(std::move(runs)),
      fallback_(fallback),
      entries_(members_.size(), Entry{runs_.empty() ? Source::fallback : Source::fit}) {
  if (!runs_.empty()) {
    choose_modes();
    const auto differs = [&](const CohortRun& other) {
      return other.run->work.cores != members_.front().work.cores;
    };
    if (!std::ranges::all_of(runs_, differs)) std::erase_if(runs_, differs);
    current_runs_ = std::ranges::count_if(runs_, &CohortRun::current);
    choose_recalls();
    predict_by_fit();
    predict_by_recall();
  }
  predict_by_fallback();
  set_residuals();
}

void Cohort::choose_modes() {
  const std::span<const CohortRun> newest = std::span(runs_).first(std::min(runs_.size(), most_in_mode));
  const std::vector<EarlierRun> latest(newest.begin(), newest.end());
  const Work& done = latest.front().run->work;
  const auto is_same = [&](int family, const Work& work) {
    return family == runs_.front().family && work.parameters == done.parameters;
  };
  for (const CohortRun& run : newest) {
    const Work& other = run.run->work;
    if (!is_same(run.family, other) || (!other.item.empty() && other.item != done.item)) return;
  }
  const Work* last = nullptr;
  Estimate unstarted;
  for (std::size_t i = 0; i < members_.size(); ++i) {
    const Work& work = members_[i].work;
    if (!is_same(members_[i].family, work) || (!done.item.empty() && work.item != done.item)) continue;
    if (last == nullptr || last->guess != work.guess)
      unstarted = weighted_mode({.cores = work.cores, .guess = work.guess, .limit = work.limit}, latest);
    last = &work;
    Entry& entry = entries_[i];
    entry.source = Source::mode;
    entry.mode = work.elapsed > Seconds{0} ? weighted_mode(work, latest) : unstarted;
    entry.prediction = {unstarted.expected, unstarted.spread, 0, true};
  }
}

void Cohort::choose_recalls() {
  if (std::ranges::count(entries_, Source::fit, &Entry::source) == 0) return;
  histories_.reserve(runs_.size());
  for (auto& run : std::views::reverse(runs_)) {
    const double log_time = std::log(run.seconds);
    History& history = histories_[identity_of(run.family, run.run->work)];
    const bool repeats =
        history.newest != nullptr && agree(run.run->work.parameters, history.newest->run->work.parameters);
    if (repeats) repeats_.push_back({run.current ? Terms{{0, 1}} : Terms{}, log_time - history.log_time});
    history = {&run, repeats ? (history.log_time + log_time) / 2 : log_time};
  }
  for (std::size_t i = 0; i < members_.size(); ++i) {
    const History* history = history_of(members_[i]);
    if (history == nullptr || entries_[i].source != Source::fit) continue;
    const Work& work = members_[i].work;
    const Work& then = history->newest->run->work;
    if (then.cores != work.cores || (then.guess != work.guess && !agree(work.parameters, then.parameters)))
      continue;
    entries_[i].source = Source::recall;
    entries_[i].offset = history->log_time;
  }
}

/// Runs that were stored with no item are found by their parameters.
const Cohort::History* Cohort::history_of(const Member& member) const {
  if (histories_.empty()) return nullptr;
  auto found = histories_.find(identity_of(member.family, member.work));
  if (found == histories_.end()) found = histories_.find(hash_of(member.family, member.work.parameters));
  return found == histories_.end() ? nullptr : &found->second;
}

std::span<const CohortRun> Cohort::runs_to_fit() const {
  return std::span(runs_).first(
      std::min(most_fitted, current_runs_ >= enough_runs ? current_runs_ : runs_.size()));
}

/// While there are few runs, the guess says where the level may be, unless it is wholly wrong.
Design::Column Cohort::level_column(double log_time, Design& design) const {
  const Gaussian unknown{log_time, unknown_variance};
  const auto has_guess = [](const Member& member) { return member.work.guess.has_value(); };
  if (runs_.size() >= few_runs || !std::ranges::all_of(members_, has_guess)) return {unknown};
  const Bias bias = fallback_.literal ? EstimateBias().predict() : fallback_.bias;
  return {
      {log_guess_ + bias.mean, bias.user_variance + bias.command_variance}, design.add_effect(0.8), unknown};
}

Terms Cohort::terms_of(const Work& work, bool current, double upstream) const {
  Terms terms{{0, 1}};
  if (guess_column_ != 0 && work.guess) terms.push_back({guess_column_, log_of(*work.guess) - log_guess_});
  if (current_column_ != 0 && current) terms.push_back({current_column_, 1});
  if (upstream_column_ != 0) terms.push_back({upstream_column_, upstream});
  features_->add_terms(work.parameters, terms);
  return terms;
}

/// Short tasks end first, so a fit to the finished ones alone would be too low. The running ones must keep
/// their proportion to the finished ones that are fitted.
std::vector<Observation> Cohort::censored_observations(bool of_recalls) const {
  std::vector<std::size_t> running;
  for (std::size_t i = 0; i < members_.size(); ++i) {
    if (members_[i].work.elapsed > shortest_run && (!of_recalls || entries_[i].source == Source::recall))
      running.push_back(i);
  }
  const std::size_t kept = std::min(running.size(), most_fitted);
  const double fitted_share = std::min(1.0, double{most_fitted} / static_cast<double>(current_runs_ + 1));
  std::vector<Observation> observations;
  for (std::size_t k = 0; k < kept; ++k) {
    const std::size_t i = running[k * running.size() / kept];
    const Member& member = members_[i];
    observations.push_back({of_recalls ? entries_[i].terms : terms_of(member.work, true, member.upstream),
                            log_of(member.work.elapsed) - (of_recalls ? entries_[i].offset : 0), true,
                            fitted_share * static_cast<double>(running.size()) / static_cast<double>(kept)});
  }
  return observations;
}

void Cohort::fit_parameters() {
  const std::span<const CohortRun> runs = runs_to_fit();
  std::vector<const Work*> works;
  std::unordered_map<std::size_t, double> upstreams;  // has every identity
  for (const Member& member : members_) {
    works.push_back(&member.work);
    upstreams.emplace(identity_of(member.family, member.work), member.upstream);
  }
  double log_time = 0;
  for (const CohortRun& run : runs) {
    works.push_back(&run.run->work);
    upstreams.emplace(identity_of(run.family, run.run->work), 0);
    log_time += std::log(run.seconds) / static_cast<double>(runs.size());
  }
  int guesses = 0;
  for (const Work* work : works) {
    if (work->guess) log_guess_ += (log_of(*work->guess) - log_guess_) / ++guesses;
  }

  Design design;
  design.add_column(level_column(log_time, design));
  if (std::ranges::any_of(works, [&](const Work* work) { return work->guess != works.front()->guess; }))
    guess_column_ = design.add_column({power_of_guess});
  if (members_.size() > 1 && !std::ranges::all_of(runs, &CohortRun::current))
    current_column_ = design.add_column({change_between_jobs});
  if (std::ranges::any_of(members_, [](const Member& member) { return member.upstream != 0; }))
    upstream_column_ = design.add_column({power_of_upstream});
  features_.emplace(works, upstreams.size(), design);

  std::vector<Observation> observations = censored_observations(false);
  for (const CohortRun& run : runs) {
    const Work& work = run.run->work;
    observations.push_back(
        {terms_of(work, run.current, upstreams.at(identity_of(run.family, work))), std::log(run.seconds)});
  }
  fit_.emplace(design, observations);
}

void Cohort::predict_by_fit() {
  std::optional<Seconds> guess;
  double most_variance = 0;
  for (std::size_t i = 0; i < members_.size(); ++i) {
    Entry& entry = entries_[i];
    const Work& work = members_[i].work;
    if (entry.source != Source::fit) continue;
    if (!fit_) fit_parameters();
    entry.terms = terms_of(work, true, members_[i].upstream);
    const double variance = fit_->variance_of(entry.terms);
    entry.prediction = {Seconds{std::exp(fit_->log_mean_of(entry.terms))}, fit_->centre().spread,
                        std::sqrt(variance), true};
    if (!work.guess) continue;
    // Far from all that has run, the user knows more than the fit; sooner if the guess is a new one.
    if (guess != work.guess) {
      guess = work.guess;
      const auto same =
          std::ranges::find(runs_, work.guess, [](const CohortRun& run) { return run.run->work.guess; });
      most_variance = same == runs_.end() ? 0.1 : same->current ? unknown_variance : 1;
    }
    if (variance > most_variance) entry = {Source::fallback};
  }
}

void Cohort::predict_by_recall() {
  Design design{.columns = {{{0, repeat_variance}}}, .usual_spread = repeat_spread, .short_tail_chance = 0};
  bool any = false;
  for (std::size_t i = 0; i < members_.size(); ++i) {
    Entry& entry = entries_[i];
    if (entry.source != Source::recall) continue;
    any = true;
    entry.terms = {{0, 1}};
    const Work& work = members_[i].work;
    Work then{.parameters = history_of(members_[i])->newest->run->work.parameters, .guess = work.guess};
    if (agree(work.parameters, then.parameters)) continue;
    if (!fit_) fit_parameters();
    then.parameters.insert(work.parameters.begin(), work.parameters.end());
    entry.offset += fit_->log_mean_of(terms_of(work, true, 0)) - fit_->log_mean_of(terms_of(then, true, 0));
    design.columns.front().prior.variance = changed_repeat_variance;
  }
  if (!any) return;

  std::vector<Observation> observations = censored_observations(true);
  const auto current =
      std::ranges::count_if(repeats_, [](const Observation& seen) { return !seen.terms.empty(); });
  const auto kept = std::min<std::ptrdiff_t>(
      {std::max<std::ptrdiff_t>(current, enough_runs), most_fitted, std::ssize(repeats_)});
  observations.insert(observations.end(), repeats_.end() - kept, repeats_.end());
  // The same command may have been given other data.
  Design::Column& level = design.columns.front();
  if (current > 0) level = {level.prior, design.add_effect(0.97), {0, 1}};
  recall_.emplace(design, observations);
  const double shared = std::sqrt(recall_->variance_of({{0, 1}}));
  const double change = recall_->log_mean_of({{0, 1}});
  for (Entry& entry : entries_) {
    if (entry.source == Source::recall)
      entry.prediction = {Seconds{std::exp(entry.offset + change)}, recall_->centre().spread, shared, true};
  }
}

void Cohort::predict_by_fallback() {
  std::vector<std::size_t> chosen;
  double sum = 0;
  for (std::size_t i = 0; i < members_.size(); ++i) {
    if (entries_[i].source != Source::fallback) continue;
    chosen.push_back(i);
    const Parameters& parameters = members_[i].work.parameters;
    const auto input = parameters.find(input_parameter);
    const double size =
        input == parameters.end() ? 1 : std::max(1.0, parse_number<double>(input->second).value_or(1));
    entries_[i].offset =
        power_of_unseen_input * std::log(size) + power_of_upstream.mean * members_[i].upstream;
    sum += std::exp(entries_[i].offset);
  }
  // A guess is of the mean, and members with guesses of their own need no other hint.
  const bool alike = std::ranges::all_of(members_, [&](const Member& member) {
    return member.work.guess == members_.front().work.guess &&
           member.work.parameters.size() == members_.front().work.parameters.size();
  });
  for (const std::size_t i : chosen) {
    Entry& entry = entries_[i];
    const double factor = alike ? std::exp(entry.offset) * static_cast<double>(chosen.size()) / sum : 1;
    entry.prediction.mean = members_[i].work.guess.value_or(fallback_.without_guess);
    if (std::abs(factor - 1) > 1e-9) entry.prediction.mean *= factor;
    entry.offset = log_of(entry.prediction.mean);
  }
  learn_from_overruns();
  const Bias& bias = fallback_.bias;
  for (const std::size_t i : chosen) {
    Prediction& prediction = entries_[i].prediction;
    if (!fallback_.literal) prediction.mean *= std::exp(bias.mean);
    prediction.own_spread = fallback_.spread;
    prediction.shared_spread = std::sqrt(bias.user_variance + bias.command_variance);
  }
}

/// Assumed density filtering, on the few members that have run longest. More would rest on the spread, which
/// is not known.
void Cohort::learn_from_overruns() {
  constexpr std::size_t longest_few = 2;
  constexpr double overrun = 0.1;
  std::vector<double> ages;
  for (std::size_t i = 0; i < members_.size(); ++i) {
    if (entries_[i].source == Source::fallback && members_[i].work.elapsed > shortest_run)
      ages.push_back(log_of(members_[i].work.elapsed) - entries_[i].offset);
  }
  std::ranges::sort(ages, std::greater{});
  ages.resize(std::min(ages.size(), longest_few));
  if (ages.empty() || (fallback_.literal && ages.front() < overrun)) return;
  Bias& bias = fallback_.bias;
  double variance = bias.user_variance + bias.command_variance;
  for (const double age : ages) {
    const double deviation = std::sqrt(variance + fallback_.spread * fallback_.spread);
    const Likelihood survival = log_survival(Noise::normal, (age - bias.mean) / deviation);
    bias.mean -= variance / deviation * survival.slope;
    variance += std::pow(variance / deviation, 2) * survival.curvature;
  }
  // However wrong the guess, the others are no shorter than these have been.
  bias.mean = std::max(bias.mean, ages.back());
  const double kept = variance / (bias.user_variance + bias.command_variance);
  bias = {bias.mean, bias.user_variance * kept, bias.command_variance * kept};
  fallback_.literal = false;
}

void Cohort::set_residuals() {
  for (std::size_t i = 0; i < members_.size(); ++i) {
    const Member& member = members_[i];
    const History* history = member.has_ended ? history_of(member) : nullptr;
    entries_[i].log_time =
        history != nullptr ? std::log(history->newest->seconds) : log_of(estimate(i).expected);
    if (member.work.guess) entries_[i].log_time -= log_of(*member.work.guess);
    usual_log_time_ += entries_[i].log_time / static_cast<double>(members_.size());
  }
}

Estimate Cohort::estimate(std::size_t member) const {
  const Entry& entry = entries_[member];
  if (entry.source == Source::mode) return entry.mode;
  const auto& [mean, own, shared, from_runs] = entry.prediction;
  const Noise noise = entry.source == Source::fit ? fit_->centre().noise : Noise::normal;
  const TimeLeft left{log_of(mean) - log_mean(noise, own), std::hypot(own, shared), noise,
                      members_[member].work.elapsed};
  const double so_far = left.log_survival_so_far();
  Estimate estimate{mean, left.exceeded_by(0.08, so_far), from_runs ? static_cast<int>(runs_.size()) : 0,
                    left.spread};
  const bool as_given = entry.source == Source::fallback && fallback_.literal;
  if (left.elapsed == Seconds{0} || (as_given && left.elapsed < mean)) return estimate;

  // The mean of the quantiles. The last stands for the long tail.
  estimate.expected = Seconds{0};
  for (const double share : {0.917, 0.75, 0.583, 0.417, 0.25, 0.06})
    estimate.expected += left.exceeded_by(share, so_far) / 6;
  const double outlier = TimeLeft::chance_of_outlier(so_far);
  estimate.expected += outlier * outlier_extra * left.elapsed;
  estimate.cautious += outlier * 2.3 * outlier_extra * left.elapsed;
  return estimate;
}

std::optional<Gaussian> Cohort::guess_ratio() const {
  Seconds guessed{0};
  Seconds predicted{0};
  double variance = 0;
  int count = 0;
  for (std::size_t i = 0; i < members_.size(); ++i) {
    const Prediction& prediction = entries_[i].prediction;
    if (!prediction.from_runs || !members_[i].work.guess) continue;
    guessed += *members_[i].work.guess;
    predicted += prediction.mean;
    variance += (prediction.shared_spread * prediction.shared_spread - variance) / ++count;
  }
  if (count == 0) return std::nullopt;
  // A very short time is mostly start-up, and tells little of its guess.
  const double start_up = std::pow(5 * shortest_run * count / predicted, 2);
  return Gaussian{log_of(predicted) - log_of(guessed), variance + std::min(start_up, 1.0)};
}

Cohort::Draw Cohort::draw(double user_error, Random& random) const {
  const Bias& bias = fallback_.bias;
  const double level = bias.mean + std::sqrt(bias.user_variance) * user_error +
                       std::sqrt(bias.command_variance) * draw_normal(random);
  return {fit_ ? fit_->draw(random) : Regression::Draw{},
          recall_ ? recall_->draw(random) : Regression::Draw{}, level,
          fallback_.spread * std::exp(0.5 * draw_normal(random))};
}

Seconds Cohort::sample(const Draw& drawn, std::size_t member, double surprise, Random& random) const {
  const Entry& entry = entries_[member];
  TimeLeft left{.elapsed = members_[member].work.elapsed};
  if (entry.source == Source::mode) {
    left.median = log_of(entry.mode.expected);
    left.spread = entry.mode.spread;
  } else if (entry.source == Source::fallback) {
    // A guess for one task is of that task, and not of a mean.
    left.spread = members_.size() > 1 ? drawn.fallback_spread : repeat_spread;
    left.median = entry.offset + drawn.fallback_level + power_of_upstream.mean * surprise -
                  log_mean(left.noise, left.spread);
  } else {
    const Regression::Draw& truth = entry.source == Source::fit ? drawn.fit : drawn.recall;
    left = {entry.offset + dot(entry.terms, truth.weights), truth.spread, truth.noise, left.elapsed};
    if (entry.source == Source::fit && upstream_column_ != 0)
      left.median += truth.weights[upstream_column_] * surprise;
  }
  const double so_far = left.log_survival_so_far();
  const Seconds whole = left.exceeded_by(draw_share(random), so_far);
  if (so_far == 0 || !random.chance(TimeLeft::chance_of_outlier(so_far))) return whole;
  return whole - outlier_extra * left.elapsed * std::log(draw_share(random));
}

double Cohort::surprise_in(std::size_t member, Seconds sampled) const {
  const std::optional<Seconds>& guess = members_[member].work.guess;
  return log_of(sampled) - (guess ? log_of(*guess) : 0) - entries_[member].log_time;
}

}  // namespace blomers::run_times
