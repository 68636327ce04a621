#include "reports/event_detector.hpp"

#include <algorithm>

namespace blomers::reports {

std::vector<Event> EventDetector::find(const Report& report, std::optional<double> threshold) {
  std::vector<Event> events;
  if (report.status != Status::ok) return events;
  gather(report);
  find_arrivals(report, events);
  if (threshold) {
    find_crossings(report, *threshold, events);
  } else {
    exceeded_.clear();
  }
  return events;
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
