#include "core/software/version.hpp"

#include <gtest/gtest.h>

#include "core/error.hpp"
#include "core/random.hpp"
#include "core/text.hpp"
#include "tests/support/process.hpp"

namespace blomers {
namespace {

using enum VersionRules;

/// Pairs of legal versions, made of few pieces so that many are nearly the same.
std::vector<std::pair<std::string, std::string>> version_pairs(std::string_view pieces) {
  Random random(1);
  const std::vector<std::string_view> choices = split(pieces);
  const auto fragment = [&] {
    std::string text = std::to_string(random.below(2));
    for (int count = random.below(4); count > 0; --count) text += choices[random.below(choices.size())];
    return text;
  };
  std::vector<std::pair<std::string, std::string>> pairs;
  while (pairs.size() < 300) {
    const std::string upstream = fragment();
    const std::string other = random.chance(0.7) ? upstream + fragment().substr(1) : fragment();
    pairs.emplace_back(upstream + '-' + fragment(),
                       (random.chance(0.1) ? "1:" : "") + other + '-' + fragment());
  }
  return pairs;
}

void expect_same_order(VersionRules rules, std::string_view pieces, const std::vector<std::string>& judge) {
  std::string input;
  std::string ours;
  for (const auto& [a, b] : version_pairs(pieces)) {
    const std::weak_ordering order = compare_versions(a, b, rules);
    input.append(a).append(" ").append(b).append("\n");
    ours.append(a)
        .append(std::is_lt(order)   ? " < "
                : std::is_gt(order) ? " > "
                                    : " = ")
        .append(b)
        .append("\n");
  }
  EXPECT_EQ(test::run(judge, {.input = input}).output, ours);
}

TEST(SoftwareVersion, OrdersAsDpkgDoes) {
  expect_same_order(dpkg, ". . 0 1 09 10 ~ + a B rc 99999999999999999999", {"sh", "-c", R"(
    while read -r a b; do
      if dpkg --compare-versions "$a" lt "$b"; then echo "$a < $b"
      elif dpkg --compare-versions "$a" gt "$b"; then echo "$a > $b"
      else echo "$a = $b"; fi
    done)"});
}

TEST(SoftwareVersion, OrdersAsRpmDoes) {
  expect_same_order(rpm, ". . _ 0 1 09 10 ~ ^ + a B rc 99999999999999999999", {"rpm", "--eval", R"lua(%{lua:
    for line in io.lines() do
      local a, b = string.match(line, "([^ ]+) ([^ ]+)")
      io.write(a, ({" < ", " = ", " > "})[rpm.vercmp(a, b) + 2], b, string.char(10))
    end
    io.flush()
    os.exit(0)})lua"});
}

TEST(SoftwareVersion, OrdersOtherProgramsAsTheirAuthorsDo) {
  const std::vector<std::string_view> rising = split(
      "0.9 1.0.dev1 1.0a1 1.0-beta 1.0.0rc2 1.0RC10 v1 1.0-2 1.0p1 1.0.1 1.0.1a 1.0.1w 1.2 1.10 2024.1");
  for (std::size_t a = 0; a < rising.size(); ++a) {
    for (std::size_t b = 0; b < rising.size(); ++b) {
      EXPECT_TRUE(compare_versions(rising[a], rising[b], generic) == (a <=> b))
          << rising[a] << ' ' << rising[b];
    }
  }
}

TEST(VersionRange, AdmitsWhatAJobsAuthorExpects) {
  struct Case {
    const char* range;
    const char* admitted;
    const char* refused;
  };
  for (const auto& [range, admitted, refused] : {
           Case{">=3.4", "3.4 3.4.0 3.10 3.4.1+dfsg-2 1:3.4~dfsg-1",
                "3.3.9 4:3.3-1 3.4~rc1 3.4.0~rc1 4.0+really3.3-1"},
           Case{">=3.4 <4", "3.4 4:3.9.9-3", "4 4.0-1 4:12.2.0-3"},
           Case{">= 3.4, <4", "3.5", "3.3 4.1"},
           Case{">=3.4.0", "3.4 3.4-1", "3.3"},
           Case{"3.4", "3.4 3.4.1+dfsg-2 2:3.4-1 3.4p1", "3.40 3.5 3 3.4~rc1"},
           Case{"3.4.*", "3.4 3.4.7", "3.40 3.5"},
           Case{"==3.4", "3.4.0 3.4+dfsg-2", "3.4.1"},
           Case{"!=2", "1.9 3 20", "2 2.7.18-1"},
           Case{"<=12.2.0", "4:12.2.0-3 12.2", "12.2.1"},
           Case{">12.2.0", "12.2.1", "4:12.2.0-3"},
           Case{"<=3.4.*", "3.4.9", "3.5"},
           Case{">=12.2.0-4", "12.2.0-14 12.3-1", "4:12.2.0-3"},
           Case{"1.2-3", "1.2-3 1.2-3+deb12u1 1.2-3.el9", "1.2-30 1.2.1-3"},
           Case{">=2:1.0", "2:1.0-1 3:0.1", "9.0 1:9.0"},
       }) {
    for (const VersionRules rules : {generic, dpkg, rpm}) {
      for (const auto version : split(admitted))
        EXPECT_TRUE(VersionRange(range).admits(version, rules)) << range << ' ' << version;
      for (const auto version : split(refused))
        EXPECT_FALSE(VersionRange(range).admits(version, rules)) << range << ' ' << version;
    }
  }
}

TEST(VersionRange, AdmitsAnUnknownVersionOnlyWithoutConditions) {
  EXPECT_TRUE(VersionRange("*").admits(""));
  EXPECT_TRUE(VersionRange(" ").admits(""));
  EXPECT_FALSE(VersionRange("!=2").admits(""));
}

TEST(SoftwareFilter, SplitsTheNameFromTheRange) {
  const SoftwareFilter filter = SoftwareFilter::parse(" blender>=3.4 <4");
  EXPECT_EQ(filter.name, "blender");
  EXPECT_EQ(filter.versions.text(), ">=3.4 <4");
  EXPECT_TRUE(SoftwareFilter::parse("gcc").versions.admits_all());
  EXPECT_THROW(SoftwareFilter::parse("gcc >="), InputError);
}

TEST(VersionRange, RefusesWhatItCannotMean) {
  for (const char* text :
       {">=", "=>3", "latest", "~=3.4", "^3", "3 || 4", "3.*.1", ",", ">=3 and <4", "1.0 - 2.0"}) {
    EXPECT_THROW(VersionRange{text}, InputError) << text;
  }
  EXPECT_THROW(VersionRange{std::string(300, '1')}, InputError);
}

}  // namespace
}  // namespace blomers
