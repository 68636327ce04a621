// The hours of the week in which a node's owner lets work run.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/clock.hpp"

namespace blomers::model {

struct Period {
  Timestamp begin;
  Timestamp end;
};

class WeeklyHours {
 public:
  /// At all times.
  WeeklyHours() = default;

  /// Reads "18:00-08:00" or "mon-fri 18:00-08:00; sat,sun", in local time unless it ends with a zone
  /// such as "UTC" or "UTC+01:00". Throws an InputError with the cause.
  static WeeklyHours parse(std::string_view text);

  bool always() const { return spans_.empty(); }
  const std::string& text() const { return text_; }

  /// The open periods that touch `within`, in order, with those that meet joined.
  std::vector<Period> open_periods(Period within) const;

  /// The longest time for which it stays open; infinite if always.
  Seconds longest() const;

  /// The part of a week for which it is open.
  double open_share() const;

  friend bool operator==(const WeeklyHours&, const WeeklyHours&) = default;

 private:
  /// In minutes from Monday 00:00. The last may run into the next week.
  struct Span {
    int begin;
    int end;
    friend auto operator<=>(const Span&, const Span&) = default;
  };

  void join_spans();

  std::string text_;
  std::vector<Span> spans_;
  std::optional<int> minutes_east_;  ///< of UTC; local time without
};

}  // namespace blomers::model
