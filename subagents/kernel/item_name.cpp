#include "subagents/kernel/item_name.hpp"

#include <fmt/core.h>

#include "core/encoding.hpp"

namespace blomers::subagents::kernel {
namespace {

bool looks_escaped(std::string_view name) {
  for (std::size_t at = name.find("\\x"); at != std::string_view::npos; at = name.find("\\x", at + 1)) {
    if (name.substr(at + 2, 1).find_first_of("89abcdef") == 0) return true;
  }
  return false;
}

}  // namespace

std::string item_name(std::string_view bytes) {
  if (is_utf8(bytes) && !looks_escaped(bytes)) return std::string(bytes);
  std::string name;
  while (!bytes.empty()) {
    const std::optional<CodePoint> point = first_code_point(bytes);
    if (!point) {
      name += fmt::format("\\x{:02x}", static_cast<unsigned char>(bytes.front()));
    } else {
      name.append(bytes.front() == '\\' ? "\\\\" : bytes.substr(0, point->length));
    }
    bytes.remove_prefix(point ? point->length : 1);
  }
  return name;
}

}  // namespace blomers::subagents::kernel
