// Software versions, ordered by the rules of the system that installed them, and ranges of them.
#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace blomers {

enum class VersionRules {
  generic,  ///< numbers by value; "1.0rc1" is before "1.0", which is "1.0.0" and before "1.0p1"
  dpkg,
  rpm,
};

/// Reads "generic", "dpkg" or "rpm".
std::optional<VersionRules> parse_version_rules(std::string_view name);

/// Orders two whole versions, "[epoch:]upstream[-revision]". Any text is a version.
std::weak_ordering compare_versions(std::string_view a, std::string_view b, VersionRules rules);

/// The versions that a job accepts: conditions separated by spaces or commas, all of which must hold.
///
///     >=3.4  >3.4  <=3.4  <4    by order
///     3.4  =3.4  3.4.*          the series: 3.4 and 3.4.1, but not 3.40
///     ==3.4                     3.4 or 3.4.0 alone
///     !=2                       anything outside the series
///
/// What a packager adds (an epoch, a revision, "+dfsg") counts only in a condition that states it.
class VersionRange {
 public:
  /// Admits everything, as "" and "*" do.
  VersionRange() = default;
  /// Throws an InputError with the cause.
  explicit VersionRange(std::string_view text);

  /// An unknown (empty) version passes no condition.
  bool admits(std::string_view version, VersionRules rules = VersionRules::generic) const;
  bool admits_all() const { return conditions_.empty(); }

  /// As it was written.
  const std::string& text() const { return text_; }

  friend bool operator==(const VersionRange& a, const VersionRange& b) { return a.text_ == b.text_; }

 private:
  struct Condition {
    std::string bound;
    bool below = false;
    bool at = false;
    bool above = false;
    bool series = false;  ///< whether every version that continues the bound is "at" it
  };

  static Condition take_condition(std::string_view& rest, std::string_view whole);

  std::string text_;
  std::vector<Condition> conditions_;
};

/// A package's name and the versions wanted, as a user types it: "blender >=3.4", or a name alone.
struct SoftwareFilter {
  std::string name;
  VersionRange versions;

  /// Throws an InputError if the range is malformed.
  static SoftwareFilter parse(std::string_view text);
};

}  // namespace blomers
