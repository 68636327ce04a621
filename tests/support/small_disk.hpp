// A file system of a few megabytes that a test can fill.
#pragma once

#include "tests/support/folder.hpp"

namespace blomers::test {

/// It moves this process into a mount namespace of its own. Make it before any thread, and before the
/// processes that are to see it.
class SmallDisk {
 public:
  SmallDisk();
  ~SmallDisk();

  const std::filesystem::path& path() const { return folder_.path(); }
  void fill() const;
  /// Removes what `fill` wrote.
  void empty() const;

 private:
  ScratchFolder folder_;
};

}  // namespace blomers::test
