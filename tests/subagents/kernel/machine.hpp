// A fake /proc and /sys in a scratch folder, with one source that reads them.
#pragma once

#include <gtest/gtest.h>

#include "subagents/polling/source.hpp"
#include "tests/support/folder.hpp"

namespace blomers::subagents {

template <class Kind, std::unique_ptr<Source> (&make)(const SourceOptions&)>
class FakeProcTest : public testing::Test {
 protected:
  void write(std::string_view name, std::string_view content) const { root.write(name, content); }

  /// Samples a second after the last.
  reports::Reading read() {
    if (!source) source = make(options);
    clock.advance(Seconds{1});
    return source->sample(clock.monotonic());
  }

  Kind sample() { return std::get<Kind>(read().values); }

  test::ScratchFolder root;
  SourceOptions options{.root = root.path()};
  ManualClock clock;
  std::unique_ptr<Source> source;
};

template <class Items>
std::vector<std::string> names_of(const Items& items) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const auto& item : items) names.push_back(item.name);
  return names;
}

using Names = std::vector<std::string>;

}  // namespace blomers::subagents
