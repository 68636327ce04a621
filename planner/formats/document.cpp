#include "planner/formats/document.hpp"

#include <fmt/core.h>

#include <pugixml.hpp>

#include "core/encoding.hpp"
#include "core/text.hpp"
#include "planner/formats/jobs.hpp"

namespace blomers::formats {
namespace {

/// Copies pugixml's tree. It parsed `buffer` in place, so its strings tell where they stood.
class XmlTree {
 public:
  XmlTree(Document& document, const char* buffer) : document_(document), buffer_(buffer) {}

  Element element(pugi::xml_node node, int depth) const {
    Element result{node.name(), offset(node.name())};
    if (depth > Document::max_depth) {
      document_.refuse(result.offset,
                       fmt::format("XML is nested deeper than the limit of {}", Document::max_depth));
    }
    result.attributes.reserve(std::distance(node.attributes_begin(), node.attributes_end()));
    for (const pugi::xml_attribute attribute : node.attributes()) {
      const std::string_view name = attribute.name();
      if (name == "xmlns" || name.starts_with("xmlns:") || name.starts_with("xsi:")) continue;
      result.attributes.push_back({name, attribute.value(), offset(attribute.name())});
    }
    std::string* text = nullptr;
    for (const pugi::xml_node child : node.children()) {
      if (child.type() == pugi::node_element) {
        result.children.emplace_back(element(child, depth + 1)).place_in_text = result.text.size();
        continue;
      }
      if (!text) text = &document_.keep({});
      result.text = text->append(child.value());
    }
    return result;
  }

  std::size_t offset(const char* inside) const { return inside - buffer_; }

 private:
  Document& document_;
  const char* buffer_;
};

/// pugixml would end a value at "&#0;" silently.
std::size_t find_null_reference(std::string_view text) {
  for (std::size_t at = 0; (at = text.find("&#", at)) != std::string_view::npos; at += 2) {
    const std::size_t end = text.find_first_not_of("x0", at + 2);
    if (end != std::string_view::npos && text[end] == ';' && text[end - 1] == '0') return at;
  }
  return std::string_view::npos;
}

/// What to do about a fault at `offset` that a "<" in shell text may have caused.
std::string_view hint_on_less_than(std::string_view text, std::size_t offset, bool is_no_tag) {
  const std::string_view before = text.substr(0, offset);
  for (const std::string_view name : {"command", "pre", "post", "value", "script"}) {
    const std::size_t opening = before.rfind(fmt::format("<{}>", name));
    if (opening == std::string_view::npos) continue;
    const std::size_t closing = text.find(fmt::format("</{}>", name), opening);
    is_no_tag |= closing != std::string_view::npos && offset <= closing + name.size() + 2 &&
                 text.find('<', opening + 1) < closing;
  }
  return is_no_tag
             ? R"(; in a command or other text, write "<" as "&lt;", or put it all in <![CDATA[ and ]]>)"
             : "";
}

}  // namespace

Document::Document(std::string_view text, std::string file) : text_(text), file_(std::move(file)) {
  if (std::ssize(text) > max_input_size.count) {
    throw InputError({file_}, fmt::format("it is larger than the limit of {}", format_bytes(max_input_size)));
  }
  if (text_.starts_with("\xef\xbb\xbf")) text_.remove_prefix(3);
  const std::size_t first = text_.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos) refuse(0, "the file is empty");
  if (const std::size_t null = text_.find('\0'); null != std::string_view::npos) {
    refuse(null, "there is a null character");
  }
  if (text_[first] == '<') {
    read_xml();
  } else if (text_[first] == '`') {
    refuse(first, "this is a Markdown code fence: remove the lines with ```");
  } else if (recognises(text_)) {
    read_json();
  } else {
    refuse(first,
           "this is neither XML nor JSON, which start with \"<\" or \"{\"; a benchmark file needs --format");
  }
}

bool Document::recognises(std::string_view text) {
  text = trim(text);
  return text.substr(0, 1).find_first_of("<{[`") == 0 || text.starts_with("//") || text.starts_with("/*");
}

int Document::line(std::size_t offset) const {
  return line_at(text_, std::min(offset, text_.size()));
}

void Document::refuse(std::size_t offset, const std::string& cause) const {
  throw InputError({file_, line(offset)}, cause);
}

void Document::read_xml() {
  if (const std::size_t at = find_null_reference(text_); at != std::string_view::npos) {
    refuse(at, "broken XML: a null character is not allowed");
  }
  std::string& buffer = keep(std::string(text_));
  buffer += "\n";  // pugixml puts its end mark in the last byte
  pugi::xml_document xml;
  const pugi::xml_parse_result parsed = xml.load_buffer_inplace(
      buffer.data(), buffer.size(), pugi::parse_default | pugi::parse_fragment | pugi::parse_doctype,
      pugi::encoding_utf8);
  if (!parsed) {
    const std::size_t last = text_.find_last_not_of(" \t\r\n");
    const bool is_no_tag = parsed.status == pugi::status_unrecognized_tag;
    std::string cause = is_no_tag ? R"(a "<" starts no tag)" : to_lower(parsed.description());
    if (parsed.status == pugi::status_end_element_mismatch)
      cause = "a tag before this point is not closed, or is closed under another name";
    const std::size_t offset = std::min<std::size_t>(parsed.offset, last);
    refuse(offset, fmt::format("broken XML: {}{}", cause, hint_on_less_than(text_, offset, is_no_tag)));
  }
  const XmlTree tree(*this, buffer.data());
  for (const pugi::xml_node node : xml.children()) {
    if (node.type() == pugi::node_doctype) {
      if (std::string_view(node.value()).find("<!ENTITY") == std::string_view::npos) continue;
      refuse(node.offset_debug(), "entities declared in a DOCTYPE are not supported");
    }
    if (node.type() != pugi::node_element) {
      refuse(text_.find_first_not_of(" \t\r\n", node.offset_debug()),
             "broken XML: text outside the root element");
    }
    if (!root_.name.empty()) refuse(tree.offset(node.name()), "broken XML: a second root element");
    root_ = tree.element(node, 1);
  }
  if (root_.name.empty()) refuse(0, "broken XML: there is no root element");
}

}  // namespace blomers::formats
