#include "bench/agent/store_size.hpp"

#include <fmt/core.h>

#include <algorithm>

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

/// A server that never rests: three interfaces, three file systems and two disks, with every level and
/// rate drawn anew at each sample, which is the worst case for packing.
Values restless(Resource resource, Random& random) {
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
  SimulatedAgent() {
    node_.identity = {std::string(32, 'a'), "n1", "lyon"};
    for (const Resource resource : agent::polled_resources) {
      node_.subagents[resource] = std::make_unique<subagents::Subagent>(
          resource, subagents::SubagentContext{node_.identity, node_.latest, *this, clock_}, Seconds{5});
    }
  }

  /// With no `interval`, polling is adaptive.
  void run(Seconds span, Seconds saving_period, std::optional<Seconds> interval) {
    for (const Resource resource : agent::polled_resources) {
      node_.subagents[resource]->configure({.polling = {.fixed = interval}}, defaults_.samples_per_report);
    }
    const Instant end = clock_.monotonic() + span;
    for (Instant saved = clock_.monotonic(); clock_.monotonic() < end;
         clock_.advance(interval.value_or(Seconds{5}))) {
      for (const Resource resource : agent::polled_resources) {
        if (clock_.monotonic() < due_[resource]) continue;
        due_[resource] =
            clock_.monotonic() + node_.subagents[resource]->deliver({restless(resource, random_)}, {});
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
  void on_event(const NodeIdentity& /*node*/, const Event& /*event*/) override {}
  void on_row(const NodeIdentity& node, Resource resource, const Row& row) override {
    history_.recorder().record(node.id, resource, row);
  }
  void on_statistics(const NodeIdentity& node, std::shared_ptr<const StatisticalReport> report) override {
    files_.write(node, *report, defaults_.reports_kept);
  }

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
  SimulatedAgent agent;
  agent.run(days{1}, agent::Settings().saving_period, std::nullopt);
  fmt::print("{:.2f} ", agent.megabytes());
  // All that is left of these days is periods of ten minutes or more, which fewer samples fill as well.
  agent.run(days{357}, days{2}, Seconds{200});
  agent.run(days{8}, std::chrono::hours{6}, std::nullopt);
  fmt::print("{:.1f}\n", agent.megabytes());
}

}  // namespace blomers::bench
