// NVML, loaded at run time.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <type_traits>

#include "subagents/gpu/nvml_api.hpp"

namespace blomers::subagents::nvml {

class Library {
 public:
  Library();
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
  ~Library();

  bool is_installed() const { return handle_ != nullptr; }

  /// Must succeed before any other call.
  Return initialise();

  /// Gives `function_not_found` where the installed version lacks the function.
  template <class... Parameters>
  Return operator()(Function<Parameters...> function, std::type_identity_t<Parameters>... arguments) {
    auto* const found = reinterpret_cast<Return (*)(Parameters...)>(symbol(function.name));
    return found != nullptr ? found(arguments...) : Return::function_not_found;
  }

 private:
  void* symbol(const char* name);

  void* handle_;
  bool initialised_ = false;
  std::map<std::string_view, void*> symbols_;
};

/// For people, with what to do about it where that is known.
std::string describe(Return error);

}  // namespace blomers::subagents::nvml
