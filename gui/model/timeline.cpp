#include "gui/model/timeline.hpp"

#include <algorithm>

namespace blomers::gui {

void Timeline::show(Span span) {
  move_to(span, false);
}

void Timeline::follow(double length, double now) {
  const double past = std::clamp(length, shortest, longest);
  move_to({now - past, now + past * ahead_ / (1 - ahead_)}, true);
}

void Timeline::look_ahead(double share, double now) {
  const double past = latest() - span_.from;
  ahead_ = share;
  if (live_) follow(past, now);
}

void Timeline::advance(double now) {
  if (live_) follow(latest() - span_.from, now);
}

void Timeline::zoom(double factor, double around) {
  const double scale = std::clamp(span_.length() * factor, shortest, longest) / span_.length();
  const double fixed = live_ ? latest() : around;
  move_to({fixed - (fixed - span_.from) * scale, fixed + (span_.to - fixed) * scale}, live_);
  Q_EMIT moved_by_user();
}

void Timeline::pan(double seconds) {
  show({span_.from + seconds, span_.to + seconds});
  Q_EMIT moved_by_user();
}

void Timeline::set_cursor(std::optional<double> time) {
  if (std::exchange(cursor_, time) != time) Q_EMIT cursor_moved();
}

void Timeline::move_to(Span span, bool live) {
  // The protocols take a negative time to count back from now, so the span stays after 1970.
  constexpr double latest_start = 1e10;
  const double from = std::clamp(span.from, 0.0, latest_start);
  const Span allowed{from, from + std::clamp(span.length(), shortest, longest)};
  if (allowed == span_ && live == live_) return;
  span_ = allowed;
  live_ = live;
  Q_EMIT moved();
}

}  // namespace blomers::gui
