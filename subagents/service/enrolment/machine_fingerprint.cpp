#include "subagents/service/enrolment/machine_fingerprint.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/file.hpp"
#include "core/text.hpp"
#include "wire/tls/certificate.hpp"

namespace blomers::agent {
namespace {

constexpr std::string_view card_mark = "card:";
constexpr std::string_view system_mark = "system:";

std::string line_if_readable(const std::filesystem::path& file) {
  try {
    return std::string(trim(read_file(file, kibibytes(4))));
  } catch (const InputError&) {
    return "";
  }
}

}  // namespace

std::vector<std::string> machine_fingerprint(const std::filesystem::path& root) {
  std::vector<std::string> marks;
  const auto add = [&](std::string_view kind, const std::string& value) {
    if (!value.empty()) marks.push_back(std::string(kind) + tls::sha256("blomers " + value).substr(0, 16));
  };
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(root / "sys/class/net", ignored)) {
    const std::filesystem::path& card = entry.path();
    if (!std::filesystem::exists(card / "device", ignored)) continue;
    // Any other type of address is random or was set, and may differ at the next start.
    if (line_if_readable(card / "addr_assign_type") == "0")
      add(card_mark, line_if_readable(card / "address"));
  }
  add(system_mark, line_if_readable(root / "etc/machine-id"));
  return marks;
}

bool is_another_machine(const std::vector<std::string>& then, const std::vector<std::string>& now) {
  for (const std::string_view kind : {card_mark, system_mark}) {
    const auto of_kind = [&](const std::string& mark) { return mark.starts_with(kind); };
    if (std::ranges::none_of(then, of_kind) || std::ranges::none_of(now, of_kind)) continue;
    return std::ranges::none_of(
        then, [&](const std::string& mark) { return of_kind(mark) && std::ranges::count(now, mark) > 0; });
  }
  return false;
}

}  // namespace blomers::agent
