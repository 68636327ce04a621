// "cmake --install", and the manuals and completions that it writes.
#include <gmock/gmock.h>

#include "core/arguments/completion.hpp"
#include "core/arguments/manual.hpp"
#include "core/text.hpp"
#include "tests/support/services/services.hpp"

namespace blomers::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

void install(const std::string& component, const ScratchFolder& prefix) {
  const Outcome outcome = run(
      {BLOMERS_CMAKE, "--install", BLOMERS_BUILD_DIR, "--component", component, "--prefix", prefix.path()});
  EXPECT_EQ(outcome.errors, "");
  ASSERT_EQ(outcome.status, 0);
}

TEST(Install, PointsUnitsAtThePrefixAndKeepsSettings) {
  const ScratchFolder prefix;
  install("blomers-agent", prefix);
  const std::string settings = prefix / "etc/blomers/agent.toml";
  EXPECT_THAT(prefix.read("lib/systemd/system/blomers-agent.service"),
              HasSubstr("ExecStart=" + prefix / "bin/blomers-agent" + " --config " + settings + "\n"));
  EXPECT_EQ(run({prefix / "bin/blomers-agent", "--config", settings, "--check-config"}).status, 0);

  prefix.write("etc/blomers/agent.toml", "site = \"mine\"\n");
  install("blomers-agent", prefix);
  EXPECT_EQ(prefix.read("etc/blomers/agent.toml"), "site = \"mine\"\n");
}

TEST(Install, GivesAManualAndCompletionThatKnowEveryCommand) {
  const ScratchFolder prefix;
  install("blomers", prefix);
  const Outcome manual =
      run({"groff", "-man", "-ww", "-Tascii", "-P-cbu", prefix / "share/man/man1/blomers.1"});
  EXPECT_EQ(manual.errors, "");
  const auto complete_in_bash = [&](const std::string& line) {
    const std::string script =
        R"(. "$1"; COMP_LINE=$3 COMP_POINT=${#3}; _blomers "$2"; printf '%s ' "${COMPREPLY[@]}")";
    return run({"bash", "-c", script, "bash", prefix / "share/bash-completion/completions/blomers",
                prefix / "bin/blomers", line})
        .output;
  };
  EXPECT_EQ(complete_in_bash("blomers --server [::1]:7471 nodes dr"), "drain ");
  EXPECT_EQ(complete_in_bash("blomers doctor --comm"), "--community ");
  const std::string commands = complete_in_bash("blomers ");
  EXPECT_THAT(commands, HasSubstr("submit "));
  for (const std::string_view command : split(commands))
    EXPECT_THAT(manual.output, HasSubstr("blomers " + std::string(command) + " [OPTIONS]"));
}

TEST(Help, ShowsAnArgumentThatRepeatsWithDots) {
  const std::string help = run({program_path("blomers"), "configure", "--help"}).output;
  EXPECT_THAT(help, HasSubstr("[OPTIONS] [KEY=VALUE...]\n"));
  EXPECT_THAT(help, HasSubstr("  KEY=VALUE...  "));
}

Outline sample_program() {
  const Outline::Option server{{"--server"}, "ADDRESS", "Where"};
  const Outline show{.name = "show",
                     .summary = ".hidden \\fB files",
                     .options = {server, {{"-f", "--form"}, "xml|json", "How"}},
                     .arguments = {{.name = "FILE", .required = false, .repeats = true}},
                     .examples = {"tool show -f 'xml'"}};
  return {.name = "tool", .options = {server}, .commands = {show, {.name = "stop", .options = {server}}}};
}

Words offers(const Words& typed) {
  Words words;
  for (const Completion& completion : complete(sample_program(), typed)) words.push_back(completion.word);
  return words;
}

TEST(Completion, OffersWhatMayStandAtThatPlace) {
  EXPECT_THAT(offers({"s"}), ElementsAre("show", "stop"));
  EXPECT_THAT(offers({"show", "-"}), ElementsAre("--server", "--form"));
  EXPECT_THAT(offers({"show", "-f", ""}), ElementsAre("xml", "json"));
  EXPECT_THAT(offers({"stop", ""}), ElementsAre("--server"));
  EXPECT_THAT(offers({"--server", "show", "st"}), ElementsAre("stop")) << "a value is no command";
}

TEST(Completion, LeavesFilesAndFreeValuesToTheShell) {
  EXPECT_THAT(offers({"show", ""}), IsEmpty());
  EXPECT_THAT(offers({"--server", "s"}), IsEmpty());
  EXPECT_THAT(offers({"show", "--", "-"}), IsEmpty());
}

TEST(Manual, PrintsTextAsItIsAndASharedOptionOnce) {
  const std::string page =
      run({"groff", "-man", "-Tascii", "-P-cbu"}, {.input = manual_page(sample_program(), "1.0")}).output;
  EXPECT_THAT(page, HasSubstr("tool show [OPTIONS] [FILE...]"));
  EXPECT_THAT(page, HasSubstr(".hidden \\fB files."));
  EXPECT_THAT(page, HasSubstr("$ tool show -f 'xml'"));
  EXPECT_THAT(page, HasSubstr("--server ADDRESS"));
  EXPECT_EQ(page.find("--server"), page.rfind("--server"));
}

}  // namespace
}  // namespace blomers::test
