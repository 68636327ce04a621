// A streaming JSON writer for reports and plans. nlohmann-json has none, and its tree costs too much here.
//
// Measured with g++ 12 -O2, this writer against the tree (callgrind and mallinfo2):
//   a snapshot of CPU and memory    47,000 against 114,000 instructions
//   a report of 2,000 packages      0.25 against 1.3 MB of heap, where the agent may use 2.5 MB in all
//   a history of 100,000 points     7.9 against 64 MB of heap
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace blomers::reports {

/// Appends a finite number with no more digits than a measurement has.
void append_number(std::string& text, double value);

/// Places the commas; the caller opens and closes in the right order.
class JsonWriter {
 public:
  JsonWriter& begin_object() { return open('{'); }
  JsonWriter& end_object() { return close('}'); }
  JsonWriter& begin_array() { return open('['); }
  JsonWriter& end_array() { return close(']'); }

  /// `name` is not escaped, so it must be one of ours.
  JsonWriter& key(std::string_view name);
  /// Bytes that are not UTF-8 become U+FFFD.
  JsonWriter& text(std::string_view value);
  /// Rounded as by `append_number`; null unless it is finite.
  JsonWriter& number(double value);
  /// With all the digits of a finite `value`.
  JsonWriter& exact(double value);
  JsonWriter& whole(std::uint64_t value) { return raw(std::to_string(value)); }
  JsonWriter& flag(bool value) { return raw(value ? "true" : "false"); }
  /// A value that is JSON already.
  JsonWriter& raw(std::string_view json);

  std::string take() { return std::move(text_); }

 private:
  JsonWriter& open(char bracket);
  JsonWriter& close(char bracket);
  void separate();

  std::string text_;
  bool after_value_ = false;
};

}  // namespace blomers::reports
