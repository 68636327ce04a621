#include "bench/agent/store_size.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/random.hpp"
#include "db/history/history.hpp"
#include "subagents/service/node.hpp"
#include "subagents/service/report_files.hpp"
#include "subagents/service/settings/settings.hpp"
#include "tests/support/folder.hpp"

namespace blomers::bench {
namespace {

using namespace reports;
using std::chrono::days;

constexpr std::array simulated{Resource::cpu,     Resource::memory,    Resource::network,
                               Resource::storage, Resource::processes, Resource::system};

/// Six programs of three users, which either keep their shares or are new at each sample.
Processes top_processes(bool changing, Random& random) {
  Processes processes{300, Seconds{15}, 0.5};
  for (int number = 0; number < 6; ++number) {
    const Consumer consumer{.name = fmt::format("program{}", changing ? random.below(1000) : 0),
                            .user = fmt::format("user{}", number),
                            .pid = 123'456,
                            .processes = 2,
                            .used = 0.0125 * (1 + number),
                            .cores = 0.1 * (1 + number),
                            .memory = mebibytes(1000 - number)};
    processes.items.push_back(consumer);
    if (number < 3)
      processes.users.push_back({.name = consumer.user,
                                 .processes = 2,
                                 .used = consumer.used,
                                 .cores = consumer.cores,
                                 .memory = consumer.memory});
  }
  return processes;
}

/// A server that never rests: three interfaces, three file systems, two disks and two sensors, with every
/// level and rate drawn anew at each sample, which is the worst case for packing.
Values restless(Resource resource, Random& random, Seconds uptime) {
  const auto share = [&] { return random.unit(); };
  const auto rate = [&] { return BytesPerSecond{1e8 * share()}; };
  const auto size = [&] { return gibibytes(8) + kibibytes(4 * random.below(2'000'000)); };
  const Pressure pressure{share() / 10, share() / 100};
  if (resource == Resource::cpu) {
    return Cpu{.count = 8,
               .used = share(),
               .user = share(),
               .system = share() / 5,
               .iowait = share() / 20,
               .steal = 0,
               .load1 = 8 * share(),
               .pressure = pressure};
  }
  if (resource == Resource::memory) {
    return Memory{.total = gibibytes(32),
                  .available = size(),
                  .swap_total = gibibytes(8),
                  .swap_free = gibibytes(8),
                  .pressure = pressure};
  }
  if (resource == Resource::network) {
    Network network;
    for (const char* name : {"lo", "eth0", "eth1"}) {
      network.interfaces.push_back({.name = name,
                                    .speed = BytesPerSecond{1.25e8},
                                    .receive_rate = rate(),
                                    .transmit_rate = rate(),
                                    .error_rate = 0,
                                    .drop_rate = 0});
    }
    return network;
  }
  if (resource == Resource::system) {
    const auto celsius = [&] { return static_cast<double>(40 + random.below(40)); };
    return System{.uptime = uptime,
                  .recent_oom_kills = 0,
                  .sensors = {{"coretemp/Package id 0", celsius()}, {"nvme/Composite", celsius()}}};
  }
  Storage storage{.pressure = pressure};
  for (const char* name : {"/", "/home", "/var"}) {
    storage.file_systems.push_back({.name = name,
                                    .total = gibibytes(500),
                                    .available = size(),
                                    .inodes_available = 1'000'000 + random.below(1000)});
  }
  for (const char* name : {"sda", "sdb"})
    storage.disks.push_back({name, Status::ok, rate(), rate(), 500 * share(), 500 * share(), share()});
  return storage;
}

class SimulatedAgent final : subagents::ReportSink {
 public:
  explicit SimulatedAgent(bool changing_processes) : changing_processes_(changing_processes) {
    node_.identity = {std::string(32, 'a'), "n1", "lyon"};
    for (const Resource resource : simulated) {
      node_.subagents[resource] = std::make_unique<subagents::Subagent>(
          resource, subagents::SubagentContext{node_.identity, node_.latest, *this, clock_}, Seconds{5});
    }
  }

  /// With no `interval`, polling is adaptive.
  void run(Seconds span, Seconds saving_period, std::optional<Seconds> interval) {
    for (const Resource resource : simulated) {
      std::optional<Seconds> fixed = defaults_.subagents[resource].polling.fixed;
      if (resource == Resource::processes) fixed = Seconds{15};  // as on a busy machine
      node_.subagents[resource]->configure({.polling = {.fixed = interval ? interval : fixed}},
                                           defaults_.samples_per_report);
    }
    const Instant end = clock_.monotonic() + span;
    for (Instant saved = clock_.monotonic(); clock_.monotonic() < end;
         clock_.advance(interval.value_or(Seconds{5}))) {
      for (const Resource resource : simulated) {
        if (clock_.monotonic() < due_[resource]) continue;
        Values values = resource == Resource::processes
                            ? top_processes(changing_processes_, random_)
                            : restless(resource, random_, clock_.monotonic().time_since_epoch());
        due_[resource] = clock_.monotonic() + node_.subagents[resource]->deliver({std::move(values)}, {});
      }
      if (clock_.monotonic() - saved < saving_period) continue;
      history_.save(defaults_.retention);
      saved = clock_.monotonic();
    }
    history_.save(defaults_.retention);
  }

  double megabytes() const {
    double bytes = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder_.path())) {
      if (entry.is_regular_file()) bytes += static_cast<double>(entry.file_size());
    }
    return bytes / 1e6;
  }

 private:
  void on_report(const NodeIdentity& /*node*/, const SharedReport& /*report*/) override {}
  void on_event(const NodeIdentity& node, const Event& event) override {
    history_.recorder().record(node.id, event);
  }
  void on_row(const NodeIdentity& node, Resource resource, const Row& row) override {
    history_.recorder().record(node.id, resource, row);
  }
  void on_statistics(const NodeIdentity& node, std::shared_ptr<const StatisticalReport> report) override {
    files_.write(node, *report, defaults_.reports_kept);
  }

  bool changing_processes_;
  const agent::Settings defaults_;
  test::ScratchFolder folder_;
  ManualClock clock_;
  Random random_{1};
  history::History history_{folder_ / "history.db", clock_};
  agent::ReportFiles files_{folder_ / "reports"};
  agent::Node node_;
  PerResource<Instant> due_;
};

}  // namespace

void print_store_sizes() {
  SimulatedAgent changing(true);
  changing.run(days{1}, agent::Settings().saving_period, std::nullopt);
  fmt::print("{:.2f} ", changing.megabytes());

  SimulatedAgent agent(false);
  agent.run(days{1}, agent::Settings().saving_period, std::nullopt);
  fmt::print("{:.2f} ", agent.megabytes());
  // All that is left of these days is periods of ten minutes or more, which fewer samples fill as well.
  agent.run(days{357}, days{2}, Seconds{200});
  agent.run(days{8}, std::chrono::hours{6}, std::nullopt);
  fmt::print("{:.1f}\n", agent.megabytes());
}

}  // namespace blomers::bench
