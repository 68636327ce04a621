#include "subagents/watch/parsers.hpp"

#include "subagents/kernel/fields.hpp"

namespace blomers::subagents::kernel {

std::optional<ProcessStat> parse_process_stat(std::string_view text) {
  // A name may hold spaces and brackets of its own.
  const std::size_t open = text.find('(');
  const std::size_t close = text.rfind(')');
  if (close == std::string_view::npos || open > close) return std::nullopt;
  const std::string_view name = text.substr(open + 1, close - open - 1);
  text.remove_prefix(close + 1);

  const std::string_view state = take_field(text);
  skip_fields(text, 10);
  const std::optional<std::uint64_t> user = take_number(text);
  const std::optional<std::uint64_t> system = take_number(text);
  skip_fields(text, 4);
  const std::optional<std::uint64_t> threads = take_number(text);
  skip_fields(text, 1);
  const std::optional<std::uint64_t> start = take_number(text);
  skip_fields(text, 1);
  const std::optional<std::uint64_t> resident = take_number(text);
  if (!user || !system || !start || !resident) return std::nullopt;
  return ProcessStat{name, state == "Z" && threads <= 1U, *user + *system, *start, *resident};
}

IoBytes parse_cgroup_io(std::string_view text) {
  IoBytes sum;
  for (std::string_view field = take_field(text); !field.empty(); field = take_field(text)) {
    const std::string_view key = take_until(field, '=');
    if (key == "rbytes") sum.read += first_number(field).value_or(0);
    if (key == "wbytes") sum.written += first_number(field).value_or(0);
    if (key == "Read") sum.read += take_number(text).value_or(0);
    if (key == "Write") sum.written += take_number(text).value_or(0);
  }
  return sum;
}

}  // namespace blomers::subagents::kernel
