#include "core/file.hpp"

#include <gmock/gmock.h>

#include "core/error.hpp"
#include "tests/support/folder.hpp"

namespace blomers {
namespace {

TEST(File, IsReadUpToItsLimit) {
  const test::ScratchFolder folder;
  const std::string file = folder.write("five", "12345");
  EXPECT_EQ(read_file(file, Bytes{5}), "12345");
  for (const std::string& path : {file, std::string("/dev/zero"), folder / "missing", folder / "."}) {
    EXPECT_THAT([&] { read_file(path, Bytes{4}); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr(path)));
  }
}

TEST(File, IsReplacedWithItsModeAndNothingLeftBeside) {
  const test::ScratchFolder folder;
  const std::string file = folder.write("key", "old and longer");
  replace_file(file, "new", std::filesystem::perms{0600});
  EXPECT_EQ(folder.read("key"), "new");
  EXPECT_EQ(std::filesystem::status(file).permissions(), std::filesystem::perms{0600});
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST(File, AStateFolderHasOneHolderAtATime) {
  const test::ScratchFolder folder;
  FileDescriptor held = claim_state_folder(folder / "state");
  EXPECT_THROW(claim_state_folder(folder / "state"), Error);
  held = {};
  EXPECT_TRUE(claim_state_folder(folder / "state"));
}

}  // namespace
}  // namespace blomers
