#include "planner/formats/fields.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/raw_bytes.hpp"
#include "core/text.hpp"

namespace blomers::formats {
namespace {

bool same_name(std::string_view a, std::string_view b) {
  return a.size() == b.size() && (a == b || ((a[0] | 0x20) == (b[0] | 0x20) && equals_ignoring_case(a, b)));
}

bool among_values(std::string_view name, Fields::Names values) {
  return std::ranges::any_of(values, [&](std::string_view known) { return same_name(name, known); });
}

bool among_parts(std::string_view name, Fields::Names parts) {
  return std::ranges::any_of(parts, [&](std::string_view known) { return is_named(name, known); });
}

double plain_number(std::string_view text) {
  std::string_view digits = trim(text);
  if (digits.starts_with('+')) digits.remove_prefix(1);
  if (const auto number = parse_number<double>(digits)) return *number;
  const bool comma = digits.find(',') != std::string_view::npos;
  throw InputError(fmt::format("{} is not a number{}", in_quotes(text),
                               comma ? ": use a point for decimals, and no mark for thousands" : ""));
}

}  // namespace

bool is_named(std::string_view name, std::string_view known) {
  if (name.size() == known.size() + 1 && (name.back() | 0x20) == 's') name.remove_suffix(1);
  return same_name(name, known);
}

Fields::Fields(const Document& document, const Element& element, std::string_view what, Names values,
               Names parts)
    : document_(document), element_(element), what_(what) {
  for (const Attribute& attribute : element.attributes) check_attribute(attribute, values, parts);
  for (const Element& child : element.children) {
    if (among_parts(child.name, parts)) continue;
    if (!among_values(child.name, values)) refuse_unknown(child.name, child.offset, values, parts);
    document.refuse(child.offset, fmt::format("{}: {} must be a plain value (in XML, an attribute)",
                                              subject(), in_quotes(child.name)));
  }
  if (!trim(element.text).empty()) refuse(fmt::format("stray text {}", in_quotes(trim(element.text))));
}

void Fields::check_attribute(const Attribute& attribute, Names values, Names parts) const {
  if (among_values(attribute.name, values)) return;
  if (!among_parts(attribute.name, parts)) refuse_unknown(attribute.name, attribute.offset, values, parts);
  if (attribute.form != Attribute::Form::empty)
    refuse(attribute, "it must be an element, or in JSON an object");
}

void Fields::refuse_unknown(std::string_view name, std::size_t offset, Names values, Names parts) const {
  std::vector<std::string_view> known(values);
  std::ranges::copy_if(parts, std::back_inserter(known),
                       [&](auto part) { return !among_values(part, values); });
  std::string hint = did_you_mean(name, known);
  if (hint.empty() && known.size() <= 12) hint = fmt::format("; the fields are {}", fmt::join(known, ", "));
  document_.refuse(offset, fmt::format("{}: unknown field {}{}", subject(), in_quotes(name), hint));
}

const Attribute* Fields::find(std::string_view name) const {
  const Attribute* found = nullptr;
  for (const Attribute& attribute : element_.attributes) {
    if (attribute.form == Attribute::Form::empty || !same_name(attribute.name, name)) continue;
    if (attribute.form == Attribute::Form::item) refuse(attribute, "it takes one value, not a list");
    if (found) refuse(attribute, "it is given twice");
    found = &attribute;
  }
  return found;
}

std::vector<Attribute> Fields::values(std::string_view name) const {
  std::vector<Attribute> found;
  for (const Attribute& attribute : element_.attributes) {
    if (attribute.form == Attribute::Form::empty || !same_name(attribute.name, name)) continue;
    if (!found.empty() && attribute.form == Attribute::Form::single) refuse(attribute, "it is given twice");
    found.push_back(attribute);
  }
  return found;
}

std::vector<std::string> Fields::names(std::string_view name, std::string_view separators) const {
  std::vector<std::string> found;
  for (const Attribute& attribute : values(name)) {
    const std::size_t before = found.size();
    for (const std::string_view piece :
         split(attribute.value, attribute.form == Attribute::Form::item ? "" : separators)) {
      if (!trim(piece).empty()) found.emplace_back(trim(piece));
    }
    if (found.size() == before) refuse(attribute, "it is blank");
  }
  return found;
}

std::vector<std::reference_wrapper<const Element>> Fields::parts(std::string_view name) const {
  std::vector<std::reference_wrapper<const Element>> found;
  for (const Element& child : element_.children) {
    if (is_named(child.name, name)) found.emplace_back(child);
  }
  return found;
}

const Element* Fields::only_part(std::string_view name) const {
  const Element* found = nullptr;
  for (const Element& part : parts(name)) {
    if (found) document_.refuse(part.offset, fmt::format("{}: \"{}\" is given twice", subject(), name));
    found = &part;
  }
  return found;
}

std::string Fields::subject() const {
  for (const Attribute& attribute : element_.attributes) {
    if (same_name(attribute.name, "name") && !attribute.value.empty())
      return fmt::format("{} {}", what_, in_quotes(attribute.value));
  }
  return std::string(what_);
}

void Fields::refuse(const std::string& cause) const {
  document_.refuse(element_.offset, fmt::format("{}: {}", subject(), cause));
}

void Fields::refuse(const Attribute& attribute, const std::string& cause) const {
  document_.refuse(attribute.offset, fmt::format("{}: {}: {}", subject(), printable(attribute.name), cause));
}

void check_version(const Document& document, const Element& element) {
  for (const Attribute& attribute : element.attributes) {
    if (!same_name(attribute.name, "version") || attribute.form == Attribute::Form::empty) continue;
    const auto version = parse_number<double>(trim(attribute.value));
    if (version == format_version) continue;
    document.refuse(attribute.offset,
                    fmt::format("version {} of the format is {}: this release reads version {}",
                                in_quotes(attribute.value), version > format_version ? "too new" : "unknown",
                                format_version));
  }
}

std::string parse_name(std::string_view text) {
  if (trim(text).empty()) throw InputError("it is blank");
  std::string name = parse_text(text);
  if (name.size() > max_name_size)
    throw InputError(fmt::format("it is longer than the limit of {} bytes", max_name_size));
  return name;
}

std::string parse_text(std::string_view text) {
  return escape_raw_bytes(text);
}

bool parse_bool(std::string_view text) {
  const std::string word = to_lower(trim(text));
  if (word == "true" || word == "yes" || word == "1") return true;
  if (word == "false" || word == "no" || word == "0") return false;
  throw InputError(in_quotes(text) + " is neither true nor false");
}

std::size_t parse_choice(std::string_view text, std::span<const std::string_view> names) {
  std::string name = to_lower(trim(text));
  std::ranges::replace(name, '_', '-');
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return found - names.begin();
  throw InputError(fmt::format("{} is not one of {}", in_quotes(text), fmt::join(names, ", ")));
}

double parse_fraction(std::string_view text) {
  const std::string_view plain = trim(text);
  const double value =
      plain.ends_with('%') ? plain_number(plain.substr(0, plain.size() - 1)) / 100 : plain_number(plain);
  if (value < 0 || value > 1) throw InputError(in_quotes(text) + " is not from 0 to 1, or from 0% to 100%");
  return value;
}

std::int64_t WholeNumber::operator()(std::string_view text) const {
  const double value = plain_number(text);
  if (value != std::floor(value) || value < static_cast<double>(low) || value > static_cast<double>(high)) {
    throw InputError(fmt::format("{} is not a whole number from {} to {}", in_quotes(text), low, high));
  }
  const std::string_view digits = trim(text);
  if (digits.size() > 4 && digits.ends_with(".000")) {
    throw InputError(in_quotes(text) + " could be decimals or thousands: write it with no point");
  }
  return static_cast<std::int64_t>(value);
}

double RealNumber::operator()(std::string_view text) const {
  const double value = plain_number(text);
  if (value < low || value > high)
    throw InputError(fmt::format("{} is not from {} to {}", in_quotes(text), low, high));
  return value;
}

}  // namespace blomers::formats
