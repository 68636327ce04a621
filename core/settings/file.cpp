#include "core/settings/file.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <set>

#include "core/encoding.hpp"
#include "core/file.hpp"
#include "core/text.hpp"

namespace blomers::settings {
namespace {

/// The library recurses once for each dot of a key, with no limit of its own.
constexpr std::ptrdiff_t most_dots_on_a_line = 1000;

void refuse_deep_keys(std::string_view toml, const std::string& file) {
  for (const std::string_view line : split(toml, "\n")) {
    if (std::ranges::count(line, '.') > most_dots_on_a_line) {
      throw InputError({file, line_at(toml, static_cast<std::size_t>(line.data() - toml.data()))},
                       fmt::format("a line may hold at most {} dots; break it up", most_dots_on_a_line));
    }
  }
}

/// The likely cause of a syntax error in line `number`. Mistakes in pasted text are hard to see.
std::string_view likely_slip(std::string_view toml, int number, std::string_view cause) {
  if (cause.find("cannot redefine") != std::string_view::npos) return "it is already above; merge the two";
  for (; number > 1; --number) toml.remove_prefix(toml.find('\n') + 1);
  const std::string_view line = toml.substr(0, toml.find('\n'));
  const auto holds = [line](std::string_view piece) { return line.find(piece) != std::string_view::npos; };
  if (line.starts_with("```")) return "delete this Markdown fence";
  if (holds("\u00a0")) return "the line has a no-break space; type a plain one";
  if (holds("\u201c") || holds("\u2018")) return "the line has curly quotes; type straight ones";
  return "text, such as \"5s\", needs quotes";
}

class Flattener {
 public:
  explicit Flattener(std::string file) : file_(std::move(file)) {}

  File flatten(const toml::table& root) {
    File file;
    file.settings = settings_of(root, &file.sections);
    std::ranges::stable_sort(file.sections, {}, [](const Section& section) { return section.where.line; });
    return file;
  }

 private:
  Location place(const toml::node& node) const { return {file_, static_cast<int>(node.source().begin.line)}; }

  std::vector<Setting> settings_of(const toml::table& table, std::vector<Section>* sections) const {
    std::vector<Setting> settings;
    add(table, "", settings, sections);
    std::ranges::stable_sort(settings, {}, [](const Setting& setting) { return setting.where.line; });
    std::set<std::string_view> keys;
    for (const Setting& setting : settings) {
      if (!keys.insert(setting.key).second)
        throw InputError(setting.where, in_quotes(setting.key) + " is set twice");
    }
    return settings;
  }

  void add(const toml::table& table, const std::string& prefix, std::vector<Setting>& settings,
           std::vector<Section>* sections) const {
    for (const auto& [name, node] : table) {
      const std::string key = prefix + normal_key(name.str());
      if (const auto* inner = node.as_table()) {
        add(*inner, key + '.', settings, sections);
      } else if (node.is_array_of_tables() && sections != nullptr) {
        for (const toml::node& entry : *node.as_array()) {
          sections->push_back({key, place(entry), settings_of(*entry.as_table(), nullptr)});
        }
      } else {
        settings.push_back(
            {key, node.is_array() ? list_text(*node.as_array(), key) : text(node, key), place(node)});
      }
    }
  }

  std::string list_text(const toml::array& list, const std::string& key) const {
    std::string joined;
    for (const toml::node& entry : list) {
      const std::string part = text(entry, key);
      if (part.find(',') != std::string::npos) {
        throw InputError(place(entry), fmt::format("an entry of {} cannot hold a comma", in_quotes(key)));
      }
      joined += (joined.empty() ? "" : ", ") + part;
    }
    return joined;
  }

  std::string text(const toml::node& node, const std::string& key) const {
    if (const auto* string = node.as_string()) return string->get();
    if (const auto* whole = node.as_integer()) return std::to_string(whole->get());
    if (const auto* real = node.as_floating_point()) return fmt::to_string(real->get());
    if (const auto* truth = node.as_boolean()) return truth->get() ? "true" : "false";
    throw InputError(place(node),
                     in_quotes(key) + " should be text in quotes, a number, true, false or a list of these");
  }

  std::string file_;
};

std::string toml_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char byte : to_utf8(text)) {
    const bool plain =
        static_cast<unsigned char>(byte) >= ' ' && byte != '"' && byte != '\\' && byte != '\x7f';
    quoted += plain ? std::string(1, byte) : fmt::format("\\u{:04x}", static_cast<int>(byte));
  }
  return quoted + '"';
}

}  // namespace

File parse_settings(std::string_view toml, const std::string& file) {
  refuse_deep_keys(toml, file);
  try {
    return Flattener(file).flatten(toml::parse(toml));
  } catch (const toml::parse_error& error) {
    // What the library "saw" could be part of a password.
    const std::string_view description = error.description();
    const std::string cause = printable(description.substr(0, description.find(", saw ")));
    const auto line = static_cast<int>(error.source().begin.line);
    throw InputError({file, line}, fmt::format("not TOML at column {}: {} ({})", error.source().begin.column,
                                               cause, likely_slip(toml, line, cause)));
  }
}

File read_settings(const std::filesystem::path& path) {
  return parse_settings(read_text_file(path, mebibytes(1)), path);
}

std::string format_settings(const std::vector<Setting>& settings) {
  std::string toml;
  for (const Setting& setting : settings) {
    toml += fmt::format("{} = {}\n", toml_string(setting.key), toml_string(setting.value));
  }
  return toml;
}

Setting parse_assignment(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos)
    throw InputError(in_quotes(text) + " should be KEY=VALUE, such as cpu.interval=1s");
  return {normal_key(text.substr(0, equals)), std::string(trim(text.substr(equals + 1)))};
}

std::string normal_key(std::string_view key) {
  std::string normal = to_lower(trim(key));
  std::ranges::replace(normal, '-', '_');
  return normal;
}

}  // namespace blomers::settings
