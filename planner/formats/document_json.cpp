// Builds a Document from JSON.
#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "core/json.hpp"
#include "planner/formats/document.hpp"

namespace blomers::formats {
namespace {

/// The library's events carry no position, so its input tells how far it has read.
class TrackingIterator {
 public:
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  explicit TrackingIterator(const char*& position) : position_(&position) {}

  reference operator*() const { return **position_; }
  TrackingIterator& operator++() {
    ++*position_;
    return *this;
  }
  bool operator==(const TrackingIterator& other) const { return *position_ == *other.position_; }

 private:
  const char** position_;
};

/// Receives the library's parsing events.
class JsonTree {
 public:
  JsonTree(Document& document, Element& root, std::string_view text)
      : document_(document), root_(root), text_(text), position_(text.data()) {}

  bool read() {
    const char* end = text_.data() + text_.size();
    return Json::sax_parse(TrackingIterator(position_), TrackingIterator(end), this);
  }

  bool null() { return add({}, Attribute::Form::empty); }
  bool boolean(bool value) { return add(value ? "true" : "false"); }
  bool number_integer(std::int64_t value) { return add(document_.keep(std::to_string(value))); }
  bool number_unsigned(std::uint64_t value) { return add(document_.keep(std::to_string(value))); }
  bool number_float(double /*value*/, const std::string& text) { return add(document_.keep(text)); }
  bool string(const std::string& value) { return add(last_string(value)); }
  static bool binary(const Json::binary_t& /*value*/) { return false; }
  static bool parse_error(std::size_t /*at*/, const std::string& /*token*/,
                          const Json::exception& /*error*/) {
    return false;
  }

  bool key(const std::string& name) {
    open_.back().key = last_string(name);
    open_.back().key_offset = offset();
    return true;
  }

  bool start_object(std::size_t /*size*/) {
    if (std::ssize(open_) >= Document::max_depth) {
      document_.refuse(offset(),
                       fmt::format("JSON is nested deeper than the limit of {}", Document::max_depth));
    }
    Element& element =
        open_.empty() ? root_ : open_.back().element->children.emplace_back(Element{open_.back().key});
    element.offset = offset();
    open_.push_back({&element});
    return true;
  }

  bool end_object() {
    open_.pop_back();
    return true;
  }

  bool start_array(std::size_t /*size*/) {
    if (open_.empty()) open_.push_back({&root_, "jobs"});
    if (open_.back().in_list) document_.refuse(offset(), "a list within a list is not expected here");
    add({}, Attribute::Form::empty);  // so that the name of an empty list is checked too
    open_.back().in_list = true;
    return true;
  }

  bool end_array() {
    open_.back().in_list = false;
    return true;
  }

 private:
  struct OpenObject {
    Element* element;
    std::string_view key;
    std::size_t key_offset = 0;
    bool in_list = false;
  };

  std::size_t offset() const { return position_ - text_.data() - 1; }

  /// The string just read: in place if it had no escapes.
  std::string_view last_string(const std::string& value) {
    const std::string_view in_place = text_.substr(offset() - value.size(), value.size());
    if (in_place == value) return in_place;
    if (value.find('\0') != std::string::npos) document_.refuse(offset(), "a null character is not allowed");
    return document_.keep(value);
  }

  bool add(std::string_view value, Attribute::Form form = Attribute::Form::single) {
    const OpenObject& object = open_.back();
    if (object.in_list && form == Attribute::Form::single) form = Attribute::Form::item;
    object.element->attributes.push_back(
        {object.key, value, object.in_list ? offset() - 1 : object.key_offset, form});
    return true;
  }

  Document& document_;
  Element& root_;
  std::string_view text_;
  const char* position_;
  std::vector<OpenObject> open_;
};

/// Spaces take the place of comments, and of a comma before a closing bracket, so that offsets stay.
std::string as_strict_json(std::string text) {
  std::size_t last_mark = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (in_string) {
      in_string = letter != '"';
      if (letter == '\\') ++at;
    } else if (const bool block = text.compare(at, 2, "/*") == 0; block || text.compare(at, 2, "//") == 0) {
      const std::size_t close = block ? text.find("*/", at + 2) : std::min(text.find('\n', at), text.size());
      if (close == std::string::npos) break;
      const std::size_t end = close + (block ? 2 : 0);
      std::replace_if(
          &text[at], &text[end], [](char each) { return each != '\n'; }, ' ');
      at = end - 1;
    } else if (static_cast<unsigned char>(letter) > ' ') {
      if ((letter == ']' || letter == '}') && text[last_mark] == ',') text[last_mark] = ' ';
      in_string = letter == '"';
      last_mark = at;
    }
  }
  return text;
}

}  // namespace

void Document::read_json() {
  if (JsonTree(*this, root_, text_).read()) return;
  root_ = {};
  text_ = keep(as_strict_json(std::string(text_)));
  const std::size_t first = text_.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos || (text_[first] != '{' && text_[first] != '['))
    refuse(first, "broken JSON: \"{\" or \"[\" must follow the comments");
  if (JsonTree(*this, root_, text_).read()) return;
  parse_json(text_, file_);  // throws, with the line and the cause
  refuse(0, "broken JSON");
}

}  // namespace blomers::formats
