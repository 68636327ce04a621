#include "reports/formats/result_xml.hpp"

#include "core/error.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "core/xml/xml.hpp"
#include "reports/formats/statistics_xml.hpp"

namespace blomers::reports {
namespace {

/// Names come from another machine, and only values can be escaped.
bool is_plain_name(std::string_view name) {
  return !name.empty() && name.front() >= 'a' &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz_0123456789") == std::string_view::npos;
}

std::string singular(const std::string& list) {
  return list.size() > 1 && list.ends_with('s') && list != "series" ? list.substr(0, list.size() - 1) : list;
}

void add_members(pugi::xml_node element, const Json& object) {
  const auto add_child = [&](const std::string& name, const Json& value) {
    if (value.is_object()) add_members(add_element(element, name.c_str()), value);
  };
  for (const auto& [key, value] : object.items()) {
    if (!is_plain_name(key) || !element.attribute(key.c_str()).empty()) continue;
    if (value.is_array()) {
      for (const Json& entry : value) add_child(singular(key), entry);
    } else if (value.is_object()) {
      add_child(key, value);
    } else if (!value.is_null()) {
      add_attribute(element, key.c_str(),
                    printable(value.is_string() ? value.get<std::string>() : dump_json(value)));
    }
  }
}

}  // namespace

std::string result_to_xml(std::string_view root, const Json& result) {
  pugi::xml_document document;
  add_members(add_element(document.root(), std::string(root).c_str(), {{"version", statistics_version}}),
              result);
  return dump_xml(document);
}

std::string join_statistics(const Json& result) {
  const Json& reports = member(result, "reports");
  pugi::xml_document document;
  pugi::xml_node parent = reports.size() == 1 ? document.root() : add_element(document.root(), "reports");
  for (const Json& report : reports) {
    const auto text = report.get<std::string>();
    if (!parent.append_buffer(text.data(), text.size())) throw Error("the agent sent malformed XML");
  }
  return dump_xml(document);
}

}  // namespace blomers::reports
