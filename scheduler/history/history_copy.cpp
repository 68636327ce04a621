#include "scheduler/history/history_copy.hpp"

#include <algorithm>
#include <utility>

#include "reports/formats/event_json.hpp"
#include "scheduler/history/main_series.hpp"

namespace blomers::service {
namespace {

using history::Hole;

// Writing a node rewrites a page of each tier of each resource, so a larger pool's nodes wait longer.
constexpr Seconds turn_period{5};
constexpr std::size_t fewest_nodes_in_turn = 5;
constexpr std::size_t turns_for_all_nodes = 120;
constexpr Seconds batch_delay{0.2};

/// As in the agent, a sample that follows none counts for little.
constexpr Seconds lone_sample_weight{0.25};

/// The registry adds to the name of the second node that wants one.
bool was_announced_as(const nodes::LiveNode& node, const std::string& name) {
  return node.name.starts_with(name) && (node.name.size() == name.size() || node.name[name.size()] == '~');
}

}  // namespace

HistoryCopy::HistoryCopy(wire::EventLoop& loop, const Clock& clock, nodes::LivePool& pool,
                         const std::filesystem::path& file, bool records)
    : clock_(clock),
      pool_(pool),
      backfill_(loop, clock, pool, std::bind_front(&HistoryCopy::columns_of, this), batch_),
      turn_timer_(loop, [this] { write_due_nodes(); }),
      batch_timer_(loop, [this] { write_batch(); }),
      worker_(file, clock, [this, &loop, alive = std::weak_ptr(alive_)](std::vector<Hole> holes) {
        loop.post([this, alive, found = std::move(holes)] {
          if (!alive.expired()) backfill_.add(found);
        });
      }) {
  if (!records) return;
  pool.registry().on_report(std::bind_front(&HistoryCopy::take_report, this));
  pool.links().on_event(std::bind_front(&HistoryCopy::take_event, this));
  pool.links().on_agent_up([this](const std::string& address, wire::Connection&) { agent_up(address); });
  // Connections close while the service is destroyed.
  pool.links().on_agent_down([this, alive = std::weak_ptr(alive_)](const std::string& address) {
    if (!alive.expired()) agent_down(address);
  });
  turn_timer_.repeat(turn_period);
}

HistoryCopy::~HistoryCopy() {
  for (const std::string& node : due_) add_to_batch(node);
  write_batch();
}

void HistoryCopy::take_report(const nodes::LiveNode& node, const reports::FlatReport& report) {
  if (node.admin_state == db::AdminState::removed) return;
  Track& track = changed_track(node.id);
  std::erase_if(track.unwritten_reports,
                [&](const auto& earlier) { return earlier->resource == report.resource; });
  track.unwritten_reports.push_back(node.reports[report.resource]);
  if (has_main_series(report.resource)) take_sample(node.id, stream_of(track, report.resource), report);
  backfill_.resume(node.id);
}

void HistoryCopy::take_sample(const std::string& node, Stream& stream, const reports::FlatReport& report) {
  // An agent skips reports while its subscriber is slow, and counts from 1 again when it restarts.
  const std::uint64_t expected = std::exchange(stream.samples, report.health.samples) + 1;
  const bool reconnected = std::exchange(stream.reconnected, false);
  const bool is_measured = report.status == reports::Status::ok;
  if (is_measured && report.time == stream.recorded) return;
  if (stream.samples > expected || (reconnected && stream.samples != expected)) stream.has_hole = true;
  const Seconds interval_before = std::exchange(stream.interval, report.interval);
  const bool was_measured = std::exchange(stream.was_measured, is_measured);
  if (!is_measured) return;

  update_main_row(stream.row, report);
  if (stream.row.columns->empty()) return;
  const Timestamp before = std::exchange(stream.recorded, report.time);
  Seconds weight = lone_sample_weight;
  if (std::exchange(stream.has_hole, false)) {
    add_hole({0, node, Hole::Kind::samples, report.resource, before, report.time});
    if (stream.samples > 1) weight = report.interval;
  } else if (was_measured) {
    // The bound is for a clock that was set, or a machine that slept.
    weight = std::min(report.time - before, 2 * interval_before + turn_period);
  }
  stream.row.weight = std::max(weight, Seconds{0.001});
  append(node, stream, stream.row);
}

void HistoryCopy::record(const std::string& node, reports::Resource resource, const reports::Row& row) {
  append(node, stream_of(changed_track(node), resource), row);
}

void HistoryCopy::append(const std::string& node, Stream& stream, const reports::Row& row) {
  // Within a block the columns are the same and time never goes back.
  if (stream.unwritten &&
      (stream.unwritten->block().columns != row.columns || row.time < stream.unwritten->block().last))
    batch_.samples.push_back(std::exchange(stream.unwritten, std::nullopt)->block());
  if (!stream.unwritten) stream.unwritten.emplace(history::Block{0, node, stream.resource, 0, row.columns});
  history::Period period;
  period.add(row);
  stream.unwritten->append(period);
}

void HistoryCopy::take_event(const std::string& address, const Json& params) {
  std::optional<reports::Event> event = reports::read_event(params);
  if (!event) return;
  for (const nodes::LiveNode* node : pool_.registry().nodes_of(address)) {
    if (node->admin_state == db::AdminState::removed || !was_announced_as(*node, event->node)) continue;
    batch_.events.push_back({node->id, *std::move(event)});
    return;
  }
}

void HistoryCopy::agent_up(const std::string& address) {
  for (const nodes::LiveNode* node : pool_.registry().nodes_of(address)) {
    if (node->admin_state == db::AdminState::removed) continue;
    const auto is_served = [&](reports::Resource resource) {
      const auto endpoint = node->endpoints.find(std::string(name_of(resource)));
      return endpoint != node->endpoints.end() && endpoint->second == address;
    };
    for (Stream& stream : tracks_[node->id].streams) stream.reconnected |= is_served(stream.resource);
    const auto* served = std::ranges::find_if(reports::all_resources, is_served);
    if (served == reports::all_resources.end()) continue;
    const Timestamp heard = node->reports[*served] ? node->reports[*served]->time : Timestamp{};
    add_hole({0, node->id, Hole::Kind::events, *served, heard, clock_.utc()});
    if (is_served(reports::Resource::processes))
      add_hole({0, node->id, Hole::Kind::top_events, *served, heard, clock_.utc()});
  }
}

/// Its nodes may never return to fill a hole, so they are written at once.
void HistoryCopy::agent_down(const std::string& address) {
  for (const nodes::LiveNode* node : pool_.registry().nodes_of(address)) add_to_batch(node->id);
  write_soon();
}

void HistoryCopy::query(const wire::Call& call, const std::string& node,
                        std::function<void(history::History&)> answer) {
  add_to_batch(node);
  write_batch();
  const bool queued = worker_.submit_query([call, answer = std::move(answer)](history::History& history) {
    call.attempt([&] { answer(history); });
  });
  if (!queued) call.fail(wire::Fault::unavailable, "too many queries are waiting for the history; try again");
}

HistoryCopy::Track& HistoryCopy::changed_track(const std::string& node) {
  Track& track = tracks_[node];
  if (!std::exchange(track.is_due, true)) due_.push_back(node);
  return track;
}

HistoryCopy::Stream& HistoryCopy::stream_of(Track& track, reports::Resource resource) {
  const auto found = std::ranges::find(track.streams, resource, &Stream::resource);
  if (found != track.streams.end()) return *found;
  track.streams.reserve(track.streams.size() + 1);
  return track.streams.emplace_back(Stream{resource});
}

reports::Columns HistoryCopy::columns_of(const std::string& node, reports::Resource resource) const {
  const auto track = tracks_.find(node);
  if (track == tracks_.end()) return nullptr;
  const auto stream = std::ranges::find(track->second.streams, resource, &Stream::resource);
  // An agent's first sample has no rates, and so names too few series.
  return stream != track->second.streams.end() && stream->samples != 1 ? stream->row.columns : nullptr;
}

void HistoryCopy::add_hole(Hole hole) {
  batch_.new_holes.push_back(std::move(hole));
  write_soon();
}

void HistoryCopy::add_to_batch(const std::string& node) {
  const auto found = tracks_.find(node);
  if (found == tracks_.end()) return;
  for (Stream& stream : found->second.streams) {
    if (stream.unwritten) batch_.samples.push_back(std::exchange(stream.unwritten, std::nullopt)->block());
  }
  for (auto& report : std::exchange(found->second.unwritten_reports, {}))
    batch_.last_reports.emplace_back(node, std::move(report));
}

void HistoryCopy::write_due_nodes() {
  std::size_t left = std::max(fewest_nodes_in_turn, tracks_.size() / turns_for_all_nodes + 1);
  for (; left > 0 && !due_.empty(); --left, due_.pop_front()) {
    add_to_batch(due_.front());
    tracks_.at(due_.front()).is_due = false;
  }
  write_batch();
}

void HistoryCopy::write_soon() {
  if (!batch_timer_.pending()) batch_timer_.start(batch_delay);
}

void HistoryCopy::write_batch() {
  if (!batch_.empty()) worker_.write(std::exchange(batch_, {}));
}

}  // namespace blomers::service
