// The settings in force: defaults, then the file, then flags, then what was changed while running.
#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "subagents/service/settings/settings.hpp"

namespace blomers::agent {

/// What the command line says.
struct Invocation {
  std::string file;  ///< of settings; empty for none
  std::vector<settings::Setting> flags;
  settings::Section proxied;  ///< the device of --snmp, if it has any settings
};

/// A new value for each key, or none to take an earlier change back.
using Changes = std::map<std::string, std::optional<std::string>>;

/// Safe to call from any thread. What throws has changed nothing.
class Configuration final : public subagents::Control {
 public:
  /// Throws an InputError with the place and the cause.
  explicit Configuration(Invocation invocation);

  /// Adds the changes and devices that were kept in the state folder.
  void load_changes();
  /// Called after each change, on the thread that made it. Set it before other threads come.
  void on_change(std::function<void()> callback) { on_change_ = std::move(callback); }

  Settings current() const;
  std::vector<std::string> changed_keys() const;

  /// On disk when it returns.
  void set(const Changes& changes);
  /// These take a [[device]] table with a name, and that name. Each is on disk when it returns.
  void add_device(settings::Section device);
  void remove_device(const std::string& name);
  /// Reads the file and the profiles again.
  void reload();

  reports::PerResource<subagents::SubagentSettings> subagent_settings() const override;
  void change(const reports::PerResource<subagents::SubagentSettings>& wanted) override;

 private:
  /// What the settings are made of, besides the command line.
  struct Layers {
    settings::File file;
    std::vector<settings::Setting> changed;
    std::vector<settings::Section> added_devices;
  };

  Settings resolve(const Layers& layers) const;
  /// As `resolve`, with the startup settings and the profiles that are in force.
  Settings resolve_live(const Layers& layers) const;
  settings::File read_file() const;
  std::filesystem::path state_file(std::string_view stem) const;
  void change_devices(const std::function<void(std::vector<settings::Section>&)>& edit);

  const Invocation invocation_;
  std::function<void()> on_change_ = [] {};

  mutable std::mutex mutex_;
  Layers layers_;
  Settings current_;
};

}  // namespace blomers::agent
