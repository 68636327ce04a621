#include "simulation/load/load.hpp"

#include <cmath>
#include <future>
#include <thread>

#include "simulation/load/machine.hpp"
#include "simulation/load/traffic.hpp"

namespace blomers::load {
namespace {

/// What one thread does. A resource's workers share its level evenly.
struct LoadWorker {
  std::size_t result = 0;
  double level = 0;
  std::unique_ptr<ResourceLoad> resource;
  Levels means;
  std::exception_ptr failure;
};

class Run {
 public:
  explicit Run(const Order& order) : order_(order) {
    if (order.cores > 0) add_processors();
    if (const auto bytes = static_cast<double>(order.memory.count); bytes > 0)
      add({"memory", Unit::bytes, bytes}, resident_memory(order.memory));
    if (const auto bytes = static_cast<double>(order.disk_space.count); bytes > 0)
      add({"disk-space", Unit::bytes, bytes}, disk_space(order.folder, order.disk_space));
    if (order.disk_writes.count > 0)
      add({"disk", Unit::bytes_per_second, order.disk_writes.count}, disk_writes(order.folder));
    if (order.network.count > 0) add({"network", Unit::bytes_per_second, order.network.count}, connect());
  }

  Outcome finish() && {
    loop_.stop_on_signals();
    const Timeline timeline{order_.profile, system_clock().monotonic(), order_.duration};
    std::size_t working = workers_.size();
    std::vector<std::jthread> threads;
    threads.reserve(workers_.size());
    for (LoadWorker& worker : workers_) {
      threads.emplace_back([&](const std::stop_token& stop) {
        work(worker, timeline, stop);
        loop_.post([&] {
          if (--working == 0 || worker.failure) loop_.stop();
        });
      });
    }
    loop_.run();
    outcome_.interrupted = working > 0;
    outcome_.duration = system_clock().monotonic() - timeline.start;
    for (std::jthread& thread : threads) thread.request_stop();
    threads.clear();
    for (const LoadWorker& worker : workers_) {
      if (worker.failure) std::rethrow_exception(worker.failure);
      outcome_.results[worker.result].means.asked += worker.means.asked;
      outcome_.results[worker.result].means.reached += worker.means.reached;
    }
    return std::move(outcome_);
  }

 private:
  static void work(LoadWorker& worker, const Timeline& timeline, const std::stop_token& stop) {
    try {
      const Sleep sleep = [](Seconds span) { std::this_thread::sleep_for(span); };
      worker.means = pace(*worker.resource, worker.level, timeline, system_clock(), sleep, stop);
    } catch (...) {
      worker.failure = std::current_exception();
    }
  }

  void add(const Result& result, std::unique_ptr<ResourceLoad> resource) {
    workers_.push_back({outcome_.results.size(), result.level, std::move(resource)});
    outcome_.results.push_back(result);
  }

  /// Threads at half load or less have time to spare to catch up after a busy machine delayed them.
  void add_processors() {
    const int count = std::min(processor_count(), static_cast<int>(std::ceil(2 * order_.cores)));
    for (int thread = 0; thread < count; ++thread)
      workers_.push_back({outcome_.results.size(), order_.cores / count, processor_time()});
    outcome_.results.push_back({"cpu", Unit::cores, order_.cores});
  }

  /// Our own receiver greets only while the loop is served.
  std::unique_ptr<ResourceLoad> connect() {
    if (order_.receiver) return traffic_to(*order_.receiver);
    receiver_.emplace(loop_, wire::Endpoint{.host = "127.0.0.1"});
    auto traffic = std::async(std::launch::async, [this] { return traffic_to(receiver_->endpoint()); });
    wire::Timer tick(loop_, [] {});
    tick.repeat(Seconds{0.001});
    loop_.run_until([&] { return traffic.wait_for(Seconds{0}) == std::future_status::ready; });
    return traffic.get();
  }

  const Order& order_;
  wire::EventLoop loop_;
  std::optional<Receiver> receiver_;
  std::vector<LoadWorker> workers_;
  Outcome outcome_;
};

}  // namespace

bool Result::met() const {
  return std::abs(means.reached - means.asked) <= 0.05 * level;
}

Outcome make_load(const Order& order) {
  return Run(order).finish();
}

}  // namespace blomers::load
