#include "reports/event_detector.hpp"

#include <algorithm>
#include <chrono>

namespace blomers::reports {
namespace {

/// SNMP counts uptime in hundredths of a second, in 32 bits, so it starts again after 497 days.
bool uptime_wrapped(Seconds expected, Seconds read) {
  constexpr Seconds period{0x1p32 / 100};
  constexpr Seconds tolerance{300};
  return std::chrono::abs(expected - period - read) < tolerance;
}

}  // namespace

std::vector<Event> EventDetector::find(const Report& report, std::optional<double> threshold) {
  std::vector<Event> events;
  if (report.status != Status::ok) return events;
  if (const auto* system = report.get<System>()) find_system_events(report, *system, events);
  if (const auto* processes = report.get<Processes>()) {
    if (auto event = top_.find(*processes, report.time)) events.push_back(*std::move(event));
  }
  gather(report);
  find_arrivals(report, events);
  if (threshold) {
    find_crossings(report, *threshold, events);
  } else {
    exceeded_.clear();
  }
  return events;
}

void EventDetector::find_system_events(const Report& report, const System& system,
                                       std::vector<Event>& events) {
  const bool uptime_fell = system.uptime && uptime_ && *system.uptime < *uptime_ - Seconds{1} &&
                           !uptime_wrapped(*uptime_ + (report.time - uptime_read_), *system.uptime);
  if (system.rebooted || uptime_fell) {
    events.push_back(
        {EventKind::rebooted, report.time - system.uptime.value_or(Seconds{}), "", report.resource});
    oom_kills_ = 0;
  }
  if (oom_kills_ && system.oom_kills > oom_kills_) {
    events.push_back({EventKind::oom_killed, report.time, "", report.resource, "",
                      static_cast<double>(*system.oom_kills - *oom_kills_)});
  }
  if (system.oom_kills) oom_kills_ = system.oom_kills;
  if (!system.uptime) return;
  uptime_ = system.uptime;
  uptime_read_ = report.time;
}

void EventDetector::gather(const Report& report) {
  levels_.clear();
  if (const auto* cpu = report.get<Cpu>()) levels_.push_back({"", cpu->used});
  if (const auto* memory = report.get<Memory>()) levels_.push_back({"", used_share(*memory)});
  if (const auto* network = report.get<Network>()) {
    for (const Interface& link : network->interfaces) levels_.push_back({link.name, used_share(link)});
  }
  if (const auto* storage = report.get<Storage>()) {
    // A read-only image is always full, which is not worth an event.
    for (const FileSystem& mount : storage->file_systems) {
      const bool always_full = mount.read_only && mount.available == Bytes{0};
      levels_.push_back({mount.name, always_full ? std::nullopt : used_share(mount)});
    }
    for (const Disk& disk : storage->disks) levels_.push_back({disk.name});
  }
  if (const auto* gpus = report.get<Gpus>()) {
    for (const Gpu& gpu : gpus->items) {
      if (gpu.status == Status::ok) levels_.push_back({gpu.name});
    }
  }
}

void EventDetector::find_arrivals(const Report& report, std::vector<Event>& events) {
  if (items_ && std::ranges::equal(*items_, levels_, {}, {}, &Level::item)) return;
  std::vector<std::string> items;
  items.reserve(levels_.size());
  for (const Level& level : levels_) items.emplace_back(level.item);
  if (items_) {
    const auto add_missing = [&](const auto& wanted, const auto& among, EventKind kind) {
      const std::set<std::string_view> present(among.begin(), among.end());
      for (const std::string& item : wanted) {
        if (!present.contains(item)) events.push_back({kind, report.time, "", report.resource, item});
      }
    };
    add_missing(*items_, items, EventKind::gone);
    for (const Event& gone : events) exceeded_.erase(gone.item);
    add_missing(items, *items_, EventKind::appeared);
  }
  items_ = std::move(items);
}

void EventDetector::find_crossings(const Report& report, double threshold, std::vector<Event>& events) {
  for (const auto& [item, used] : levels_) {
    if (!used) continue;
    const auto known = exceeded_.find(item);
    const bool was_over = known != exceeded_.end();
    if (was_over == (*used >= threshold * (was_over ? recovery : 1))) continue;
    if (was_over) {
      exceeded_.erase(known);
    } else {
      exceeded_.emplace(item);
    }
    events.push_back({was_over ? EventKind::recovered : EventKind::exceeded, report.time, "", report.resource,
                      std::string(item), *used, threshold});
  }
}

}  // namespace blomers::reports
