#include "scheduler/runtimes/learner.hpp"

#include <algorithm>
#include <cmath>

#include "scheduler/runtimes/fit.hpp"
#include "scheduler/runtimes/vote.hpp"

namespace blomers::runtimes {
namespace {

constexpr Seconds longest_estimate = std::chrono::years{1};
constexpr double cautious_deviations = 1.5;
constexpr double prior_speed_evidence = 4;    ///< nodes differ by a factor of about 1.6
constexpr double most_speed_evidence = 2000;  ///< so that a node that changes is followed
constexpr Seconds shortest_telling_run{1};    ///< below this, starting it takes much of the time

/// Calls `on_number` with each number in the command, and gives the command with "#" in their place.
template <class OnNumber>
std::string mask_numbers(std::string_view command, OnNumber on_number) {
  constexpr std::string_view digits = "0123456789";
  constexpr std::size_t none = std::string_view::npos;
  std::string masked;
  for (std::size_t begin = 0; (begin = command.find_first_of(digits)) != none;) {
    std::size_t end = std::min(command.find_first_not_of(digits, begin), command.size());
    if (command.substr(end).starts_with('.') && command.find_first_of(digits, end) == end + 1)
      end = std::min(command.find_first_not_of(digits, end + 1), command.size());
    masked.append(command.substr(0, begin)) += '#';
    on_number(command.substr(begin, end - begin));
    command.remove_prefix(end);
  }
  return masked.append(command);
}

/// The work as a family keeps it. The names sort after those of a sweep, which matter more.
Work with_numbers_as_parameters(Work work) {
  int count = 0;
  mask_numbers(work.command, [&](std::string_view number) {
    if (++count <= 9) work.parameters.emplace("~" + std::to_string(count), number);
  });
  work.command.clear();
  return work;
}

Estimate within_limit(Estimate estimate, const Work& work) {
  if (estimate.expected <= work.elapsed) estimate.expected = std::max(estimate.cautious, 1.5 * work.elapsed);
  estimate.cautious = std::max({estimate.cautious, estimate.expected, 1.5 * work.elapsed});
  const Seconds limit = std::max(shortest_run + work.elapsed, work.limit.value_or(longest_estimate));
  return {std::clamp(estimate.expected, shortest_run, limit),
          std::clamp(estimate.cautious, shortest_run, limit), estimate.runs};
}

Estimate unlearned(const Work& work) {
  const Seconds expected = work.guess.value_or(Learner::default_estimate);
  return {expected, expected * (work.guess ? 1.5 : 10)};
}

Estimate fitted(const Fit& fit, const Work& work, std::span<const Precedent> precedents) {
  const auto [log_seconds, variance] = fit.predict(work.parameters);
  // Far from all that has run, a user who has changed the guess knows more than the fit.
  const auto same_guess = [&](const Precedent& precedent) { return precedent.run->work.guess == work.guess; };
  if (work.guess && variance > 0.1 && std::ranges::none_of(precedents, same_guess)) return unlearned(work);
  return {Seconds{std::exp(log_seconds)},
          Seconds{std::exp(log_seconds + cautious_deviations * std::sqrt(variance))},
          static_cast<int>(precedents.size())};
}

/// Those on as many cores as the work, if there are any.
std::vector<Precedent> of_like_width(std::vector<Precedent> precedents, const Work& work) {
  const auto differs = [&](const Precedent& precedent) { return precedent.run->work.cores != work.cores; };
  if (!std::ranges::all_of(precedents, differs)) std::erase_if(precedents, differs);
  return precedents;
}

}  // namespace

std::string family_of(const Work& work) {
  return work.user + '\n' + mask_numbers(work.command, [](std::string_view) {});
}

void Learner::learn(const Run& run) {
  if (!run.node.empty() && run.took >= shortest_telling_run) learn_speed(run);
  restore(run);
}

void Learner::restore(const Run& run) {
  if (!std::isfinite(run.took.count())) return;
  Family& family = families_[family_of(run.work)];
  family.touched = ++count_;
  family.runs.push_front({with_numbers_as_parameters(run.work), run.node, std::max(run.took, shortest_run)});
  if (family.runs.size() > runs_per_family) family.runs.pop_back();
  if (families_.size() > max_families)
    families_.erase(
        std::ranges::min_element(families_, {}, [](const auto& each) { return each.second.touched; }));
}

void Learner::learn_speed(const Run& run) {
  std::vector<Precedent> elsewhere = precedents(family_of(run.work));
  std::erase_if(elsewhere, [&](const Precedent& other) {
    return other.run->node == run.node || other.run->work.cores != run.work.cores;
  });
  if (elsewhere.empty()) return;
  elsewhere.resize(std::min<std::size_t>(elsewhere.size(), 24));
  const auto [log_seconds, variance] =
      Fit(elsewhere).predict(with_numbers_as_parameters(run.work).parameters);
  NodeSpeed& speed = speeds_[run.node];
  // No one run, which may have found its input cached or its disk busy, settles it.
  const double evidence = 1 / (variance + 0.01);
  const double surprise = std::clamp(log_seconds - std::log(run.took.count()) - speed.logarithm, -1.5, 1.5);
  speed.evidence = std::min(speed.evidence + evidence, most_speed_evidence);
  speed.logarithm =
      std::clamp(speed.logarithm + surprise * evidence / (speed.evidence + prior_speed_evidence), -3.0, 3.0);
}

double Learner::speed(std::string_view node) const {
  const auto found = speeds_.find(node);
  return found == speeds_.end() ? 1 : std::exp(found->second.logarithm);
}

std::vector<Precedent> Learner::precedents(const std::string& family) const {
  std::vector<Precedent> precedents;
  if (const auto found = families_.find(family); found != families_.end()) {
    precedents.reserve(found->second.runs.size());
    for (const Run& run : found->second.runs)
      precedents.push_back({&run, run.took.count() * speed(run.node)});
  }
  return precedents;
}

Estimate Learner::estimate(const Work& work) const {
  const Parameters no_more;
  return estimate(work, std::span(&no_more, 1)).front();
}

std::vector<Estimate> Learner::estimate(const Work& work, std::span<const Parameters> copies) const {
  const std::vector<Precedent> all = precedents(family_of(work));
  const Work common = with_numbers_as_parameters(work);
  std::optional<Fit> fit;
  std::vector<Estimate> estimates;
  estimates.reserve(copies.size());
  for (const Parameters& parameters : copies) {
    Work copy = common;
    copy.parameters.insert(parameters.begin(), parameters.end());
    const auto same = [&](const Precedent& other) { return other.run->work.parameters == copy.parameters; };
    if (all.empty()) {
      estimates.push_back(unlearned(copy));
    } else if (copy.parameters.empty() || std::ranges::all_of(all, same)) {
      estimates.push_back(vote(copy, all));
    } else {
      if (!fit) fit.emplace(of_like_width(all, work));
      estimates.push_back(fitted(*fit, copy, all));
    }
    estimates.back() = within_limit(estimates.back(), work);
  }
  return estimates;
}

}  // namespace blomers::runtimes
