// Checked reading of one element of a Document: known names only, and errors with their lines.
#pragma once

#include <functional>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "planner/formats/document.hpp"

namespace blomers::formats {

/// The version of the job and pool formats that this release writes, and the newest that it reads.
constexpr int format_version = 1;

constexpr std::size_t max_name_size = 1000;

/// Whether a name in a file is `known`, whatever its letter case, or its plural, as in a JSON list.
bool is_named(std::string_view name, std::string_view known);

class Fields {
 public:
  using Names = std::initializer_list<std::string_view>;

  /// Refuses an unknown or repeated field, and stray text. `what` is "task", "node" and so on.
  Fields(const Document& document, const Element& element, std::string_view what, Names values,
         Names parts = {});

  /// Null if it is not given. Refuses a list.
  const Attribute* find(std::string_view name) const;

  /// The value as `parse` reads it. An InputError from `parse` is given the field's name and line.
  template <class Parse>
  auto read(std::string_view name, Parse parse) const -> std::optional<decltype(parse(name))> {
    const Attribute* const found = find(name);
    if (!found) return std::nullopt;
    try {
      return parse(found->value);
    } catch (const InputError& error) {
      refuse(*found, error.cause());
    }
  }

  template <class Parse>
  auto require(std::string_view name, Parse parse) const {
    auto value = read(name, parse);
    if (!value) refuse(std::string("\"").append(name).append("\" is missing"));
    return *std::move(value);
  }

  /// The field's one value, or each item of its list.
  std::vector<Attribute> values(std::string_view name) const;

  /// The items of a JSON list as they are, or the pieces of one value between `separators`.
  std::vector<std::string> names(std::string_view name, std::string_view separators) const;

  std::vector<std::reference_wrapper<const Element>> parts(std::string_view name) const;

  /// Null if there is none. Refuses a second one.
  const Element* only_part(std::string_view name) const;

  [[noreturn]] void refuse(const std::string& cause) const;
  [[noreturn]] void refuse(const Attribute& attribute, const std::string& cause) const;

 private:
  void check_attribute(const Attribute& attribute, Names values, Names parts) const;
  [[noreturn]] void refuse_unknown(std::string_view name, std::size_t offset, Names values,
                                   Names parts) const;
  /// `task "render"`, or just "task".
  std::string subject() const;

  const Document& document_;
  const Element& element_;
  std::string_view what_;
};

/// Refuses a "version" that is newer than this release knows. It comes first, since a newer file may
/// well have fields that are unknown here.
void check_version(const Document& document, const Element& element);

// Parsers for `Fields::read`. Each throws an InputError with the cause.

/// Any text that is not blank, of at most `max_name_size` bytes.
std::string parse_name(std::string_view text);
std::string parse_text(std::string_view text);
bool parse_bool(std::string_view text);

/// The position of `text` among `names`, whatever its letter case, and with "_" for "-".
std::size_t parse_choice(std::string_view text, std::span<const std::string_view> names);

/// "0.25" or "25%", from 0 to 1.
double parse_fraction(std::string_view text);

struct WholeNumber {
  std::int64_t low;
  std::int64_t high;
  std::int64_t operator()(std::string_view text) const;
};

/// As `WholeNumber`, for those that fit an int.
struct Count {
  int low;
  int high;
  int operator()(std::string_view text) const { return static_cast<int>(WholeNumber{low, high}(text)); }
};

struct RealNumber {
  double low;
  double high;
  double operator()(std::string_view text) const;
};

}  // namespace blomers::formats
