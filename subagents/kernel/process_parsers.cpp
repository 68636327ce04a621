#include "subagents/kernel/process_parsers.hpp"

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
  const int parent = take_number<int>(text).value_or(0);
  const int group = take_number<int>(text).value_or(0);
  const int session = take_number<int>(text).value_or(0);
  skip_fields(text, 2);
  constexpr std::uint64_t kernel_thread_flag = 0x00200000;  // PF_KTHREAD
  const bool kernel_thread = (take_number(text).value_or(0) & kernel_thread_flag) != 0;
  skip_fields(text, 4);
  const std::optional<std::uint64_t> user = take_number(text);
  const std::optional<std::uint64_t> system = take_number(text);
  const std::uint64_t reaped_user = take_number(text).value_or(0);
  const std::uint64_t reaped_system = take_number(text).value_or(0);
  skip_fields(text, 2);
  const std::optional<std::uint64_t> threads = take_number(text);
  skip_fields(text, 1);
  const std::optional<std::uint64_t> start = take_number(text);
  skip_fields(text, 1);
  const std::optional<std::uint64_t> resident = take_number(text);
  if (!user || !system || !start || !resident) return std::nullopt;
  return ProcessStat{.name = name,
                     .ended = state == "Z" && threads <= 1U,
                     .ticks = *user + *system,
                     .start_tick = *start,
                     .resident_pages = *resident,
                     .parent = parent,
                     .group = group,
                     .session = session,
                     .blocked = state == "D",
                     .kernel_thread = kernel_thread,
                     .reaped_ticks = reaped_user + reaped_system};
}

std::optional<IoBytes> parse_process_io(std::string_view text) {
  const std::optional<std::uint64_t> read = number_after(text, "read_bytes:");
  if (!read) return std::nullopt;
  return IoBytes{*read, number_after(text, "write_bytes:").value_or(0)};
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
