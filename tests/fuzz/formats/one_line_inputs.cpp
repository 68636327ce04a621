// Any text is read as a CSV sweep, a file of commands and a list of indices, or is refused cleanly.
#include <cstdint>
#include <cstdlib>

#include "core/encoding.hpp"
#include "core/error.hpp"
#include "planner/formats/csv_sweep.hpp"
#include "planner/formats/sweeps.hpp"
#include "planner/import/command_list.hpp"

namespace {

using namespace blomers;

void read_as_table(const std::string& text) {
  const std::vector<model::Parameter> columns = formats::read_csv_sweep(text, "f");
  if (columns.front().values.empty() || columns.front().values.size() != columns.back().values.size())
    std::abort();
}

void read_as_commands(const std::string& text) {
  if (foreign::recognise_input(text, "f", [](const std::string& name) { return name.size() > 2; }) !=
      foreign::InputKind::commands)
    return;
  if (foreign::read_command_list(text, "f").front().empty()) std::abort();
}

void read_as_indices(const std::string& text) {
  const std::vector<int> indices = formats::parse_indices(text);
  if (formats::parse_indices(formats::format_indices(indices)) != indices) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  for (const auto read : {read_as_table, read_as_commands, read_as_indices}) {
    try {
      read(decode_text({reinterpret_cast<const char*>(data), size}, "f"));
    } catch (const InputError&) {
      continue;
    }
  }
  return 0;
}
