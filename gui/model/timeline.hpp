// The span of time that several charts show, and the cursor that they share.
#pragma once

#include <QObject>
#include <optional>

namespace blomers::gui {

struct Span {
  double from = 0;
  double to = 1;

  double length() const { return to - from; }
  bool contains(double value) const { return from <= value && value <= to; }
  friend bool operator==(const Span&, const Span&) = default;
};

/// Times are Unix seconds.
class Timeline : public QObject {
  Q_OBJECT

 public:
  static constexpr double shortest = 2;
  static constexpr double longest = 20 * 365 * 86400.0;

  Span span() const { return span_; }
  /// The present while it is live, and else the span's end.
  double latest() const { return live_ ? span_.to - ahead_ * span_.length() : span_.to; }
  double ahead() const { return ahead_; }
  /// Whether the span moves with the present.
  bool live() const { return live_; }
  std::optional<double> cursor() const { return cursor_; }

  void show(Span span);
  /// Shows the latest `length` seconds, from now on.
  void follow(double length, double now);
  void advance(double now);
  /// Gives a `share` of the span to the future whenever it is live.
  void look_ahead(double share, double now);

  /// Multiplies the length by `factor`. The time `around` stays in its place; while live, the present does.
  void zoom(double factor, double around);
  void pan(double seconds);
  void set_cursor(std::optional<double> time);

 Q_SIGNALS:
  void moved();
  /// After `moved`, if it was by zooming or panning.
  void moved_by_user();
  void cursor_moved();

 private:
  void move_to(Span span, bool live);

  Span span_;
  bool live_ = false;
  double ahead_ = 0;
  std::optional<double> cursor_;
};

}  // namespace blomers::gui
