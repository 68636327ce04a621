// Any three lines, as versions, are in one consistent order; the first is also tried as a range.
#include <cstdint>
#include <cstdlib>

#include "core/error.hpp"
#include "core/software/version.hpp"
#include "core/text.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace blomers;
  std::vector<std::string_view> lines = split({reinterpret_cast<const char*>(data), size}, "\n");
  lines.resize(3);
  for (const VersionRules rules : {VersionRules::generic, VersionRules::dpkg, VersionRules::rpm}) {
    const auto order = [&](int a, int b) { return compare_versions(lines[a], lines[b], rules); };
    if (std::is_lt(order(0, 1)) != std::is_gt(order(1, 0))) std::abort();
    if (order(0, 1) == order(1, 2) && order(0, 2) != order(0, 1)) std::abort();
    try {
      VersionRange(lines[0]).admits(lines[1], rules);
    } catch (const InputError&) {
      continue;
    }
  }
  return 0;
}
