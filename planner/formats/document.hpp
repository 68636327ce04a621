// An XML or JSON file as one kind of tree that knows where each part stood.
#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"

namespace blomers::formats {

/// An XML attribute, or a JSON member that is not an object. A list gives one for each item.
struct Attribute {
  enum class Form { single, item, empty };

  std::string_view name;
  std::string_view value;
  std::size_t offset = 0;
  Form form = Form::single;
};

/// An XML element, or a JSON object under the name of its member or list. A JSON root has no name.
struct Element {
  std::string_view name;
  std::size_t offset = 0;
  std::string_view text;
  std::vector<Attribute> attributes;
  std::vector<Element> children;
  std::size_t place_in_text = 0;  ///< how much of its parent's text stood before it
};

class Document {
 public:
  static constexpr int max_depth = 16;

  /// Recognises the syntax by content. `text` must outlive the document.
  Document(std::string_view text, std::string file);
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;

  /// Whether `text` starts as XML or JSON might, and so is no other kind of file.
  static bool recognises(std::string_view text);

  const Element& root() const { return root_; }
  int line(std::size_t offset) const;

  /// Throws an InputError for the line that holds `offset`.
  [[noreturn]] void refuse(std::size_t offset, const std::string& cause) const;

  /// Keeps a string for as long as the tree lives.
  std::string& keep(std::string text) { return kept_.emplace_back(std::move(text)); }

 private:
  void read_xml();
  void read_json();

  std::string_view text_;
  std::string file_;
  std::deque<std::string> kept_;
  Element root_;
};

}  // namespace blomers::formats
