#include "reports/top_events.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace blomers::reports {
namespace {

constexpr std::size_t leaders_in_event = 3;
constexpr double least_cores_in_event = 0.02;
constexpr Seconds longest_between_events = std::chrono::hours{1};
constexpr Seconds event_token_period = std::chrono::minutes{1};
/// A change this many times the least that counts may spend the last tokens.
constexpr double large_change = 2;
constexpr double tokens_for_large_changes = 10;

double cores_of(const Consumer& consumer) {
  return consumer.cores.value_or(0);
}

double memory_of(const Consumer& consumer) {
  return static_cast<double>(consumer.memory.value_or(Bytes{}).count);
}

double transfers_of(const Consumer& consumer) {
  return consumer.read_rate.value_or(BytesPerSecond{}).count +
         consumer.write_rate.value_or(BytesPerSecond{}).count;
}

double blocked_of(const Consumer& consumer) {
  return consumer.blocked;
}

/// 1 for the least change that counts: a quarter of the larger value, and at least `least`.
double relative_change(double before, double after, double least) {
  return std::abs(after - before) / std::max(least, std::max(before, after) / 4);
}

/// The largest change of any of `some`, from what it uses among `all`.
double largest_change(const std::vector<Consumer>& some, const std::vector<Consumer>& all,
                      double least_cores) {
  const Consumer nobody;
  double largest = 0;
  for (const Consumer& one : some) {
    const auto found = std::ranges::find_if(
        all, [&](const Consumer& other) { return other.name == one.name && other.user == one.user; });
    const Consumer& same = found == all.end() ? nobody : *found;
    largest = std::max({largest, relative_change(cores_of(same), cores_of(one), least_cores),
                        relative_change(memory_of(same), memory_of(one), 256e6),
                        relative_change(transfers_of(same), transfers_of(one), 10e6)});
  }
  return largest;
}

Timestamp sample_start(const Event& event) {
  return event.time - (event.top ? event.top->span.value_or(Seconds{}) : Seconds{});
}

}  // namespace

const Event* busiest_between(std::span<const Event> events, Timestamp from, Timestamp to) {
  const Event* busiest = nullptr;
  for (std::size_t at = 0; at < events.size(); ++at) {
    const Event& event = events[at];
    Timestamp end = event.time + top_lookback;
    if (at + 1 < events.size()) end = std::clamp(sample_start(events[at + 1]), event.time, end);
    if (!event.top || sample_start(event) > to || end < from) continue;
    if (busiest == nullptr || event.value >= busiest->value) busiest = &event;
  }
  return busiest;
}

std::vector<Consumer> leaders(std::vector<Consumer> consumers, std::size_t each, double least_cores) {
  std::vector<bool> leads(consumers.size());
  std::vector<std::size_t> order(consumers.size());
  std::iota(order.begin(), order.end(), 0);
  const auto mark = [&](double (*amount)(const Consumer&), double least) {
    const auto last = order.begin() + static_cast<std::ptrdiff_t>(std::min(each, order.size()));
    std::partial_sort(order.begin(), last, order.end(), [&](std::size_t a, std::size_t b) {
      return std::pair(amount(consumers[a]), b) > std::pair(amount(consumers[b]), a);
    });
    for (auto index = order.begin(); index != last && amount(consumers[*index]) > least; ++index)
      leads[*index] = true;
  };
  mark(cores_of, least_cores);
  mark(memory_of, 0);
  mark(transfers_of, 0);
  // Where the kernel hides the I/O of other users' processes, their waiting still shows.
  mark(blocked_of, 0);

  std::vector<Consumer> chosen;
  for (std::size_t at = 0; at < consumers.size(); ++at) {
    if (leads[at]) chosen.push_back(std::move(consumers[at]));
  }
  std::stable_sort(chosen.begin(), chosen.end(), [](const Consumer& a, const Consumer& b) {
    return std::pair(cores_of(a), memory_of(a)) > std::pair(cores_of(b), memory_of(b));
  });
  return chosen;
}

Bytes largest_memory(const Processes& processes) {
  Bytes largest;
  for (const Consumer& item : processes.items) largest = std::max(largest, item.memory.value_or(Bytes{}));
  return largest;
}

std::optional<Event> TopDetector::find(const Processes& processes, Timestamp now) {
  const Seconds passed = std::max<Seconds>(now - std::exchange(refilled_, now), Seconds{});
  tokens_ = std::min(tokens_ + passed / event_token_period, bucket_size);
  Processes top{processes.count, processes.span, processes.used,
                leaders(processes.items, leaders_in_event, least_cores_in_event),
                leaders(processes.users, leaders_in_event, least_cores_in_event)};
  if (top.items.empty()) return std::nullopt;
  if (last_ && now >= last_->time && now - last_->time < longest_between_events) {
    const std::vector<Consumer>& before = last_->top->items;
    // A burst is only a small part of a long sample's mean.
    const double least_cores = std::min(0.25, Seconds{20} / processes.span.value_or(Seconds{1}));
    const double change = std::max(largest_change(top.items, before, least_cores),
                                   largest_change(before, processes.items, least_cores));
    if (change < 1 || tokens_ < (change < large_change ? tokens_for_large_changes : 1)) return std::nullopt;
    --tokens_;
  }
  last_ = {EventKind::top, now, "", Resource::processes, top.items.front().name, processes.used.value_or(0)};
  last_->top = std::make_shared<const Processes>(std::move(top));
  return last_;
}

}  // namespace blomers::reports
