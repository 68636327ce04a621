// Files of other systems whose words are mixed up. This reaches deeper than changing bytes does.
#include <rapidcheck.h>

#include "core/file.hpp"
#include "core/random.hpp"
#include "core/text.hpp"
#include "tests/planner/formats/importing.hpp"
#include "tests/support/folder.hpp"

namespace blomers::foreign {
namespace {

constexpr std::string_view odd_words =
    "\n|\n| "
    "|\"|'|\\|$(|)|$(Process)|$INT(|$Fnx(|$$([|$ENV(HOME)|{|}|@=x|[0]|+|,|=|0|-1|1e18|1e-9|3000000000|.5|"
    "ALL_NODES|DONE|NOOP|DIR d|\nFINAL z count.sub\n|\nSPLICE s inner\n|\nSUBDAG EXTERNAL s inner\n|"
    "\nPARENT s CHILD first\n|\nSCRIPT PRE s x\n|\nSCRIPT POST ALL_NODES x\n|\nPRE_SKIP ALL_NODES 1\n|"
    "\nCATEGORY ALL_NODES c\nMAXJOBS c 1\n|\nRETRY first 1 UNLESS-EXIT 0\n|\nqueue 2\n|\nqueue x in (a b)\n|"
    "\nenvironment = A=|\nallowed_job_duration = |\nmachine_count = |\nrequest_gpus = |\nif |\nendif\n|"
    "\nrequest_memory = ifThenElse(|\nqueue 2 x matching dirs [1:] |\nqueue from "
    "|$CHOICE(Step,|$SUBSTR(|$REAL(|,%03d)|"
    "$EVAL(|$Fdb(|?:|\ngetenv = |\nENV SET A=|\nJOB late gone\nPARENT first CHILD late\n|\xe9|"
    "\ntransfer_output_files = a/b|\ntransfer_output_remaps = |\ninitialdir = "
    "|&#10;|&#9;|&#xd800;|\\n|\\u0001";

std::string garbled(std::string text, Random& random) {
  const std::vector<std::string_view> words = split(odd_words, "|");
  const auto boundary = [&](std::size_t from) {
    return std::min(text.size(), text.find_first_of(" \n\"<>", from));
  };
  for (int changes = random.between(0, 4); changes > 0; --changes) {
    const std::size_t from = std::min(text.size(), boundary(random.below(text.size() + 1)) + random.below(2));
    const std::size_t length = random.chance(0.5) ? 0 : boundary(from + 1) - from;
    text.replace(from, length, random.chance(0.9) ? words[random.below(words.size())] : "");
  }
  return text;
}

TEST(GarbledFiles, AreRefusedOrGiveAJobThatSurvivesBeingStored) {
  std::map<std::string, std::string> files{{"inner", "JOB a count.sub\nJOB b count.sub\nPARENT a CHILD b\n"}};
  for (const char* name : {"count.sub", "reads.json", "sort.jsdl", "stack.dax", "words.dag"})
    files[name] = read_text_file(test::source_path("examples/foreign/") + name, mebibytes(1));
  int accepted = 0;
  EXPECT_TRUE(rc::check([&](std::uint64_t seed) {
    Random random(seed);
    std::map<std::string, std::string> changed = files;
    for (auto& [name, text] : changed) text = garbled(text, random);
    for (const auto& [name, text] : changed)
      accepted += refusal_of(text, changed).starts_with("accepted") ? 1 : 0;
  }));
  EXPECT_GT(accepted, 100);
}

}  // namespace
}  // namespace blomers::foreign
