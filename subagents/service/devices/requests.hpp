// Reads a device from the parameters of a call.
#pragma once

#include <string_view>

#include "core/json_fwd.hpp"
#include "core/settings/file.hpp"

namespace blomers::agent {

/// The parameters that say how to log in. There is none for a secret's file, since a caller could then have
/// any file of the agent's sent to an address of their choice.
inline constexpr std::string_view login_params =
    "version community user auth_protocol auth_password privacy_protocol privacy_password context timeout "
    "retries";

/// The [[device]] table of those `params` that describe a device. Throws an InputError for a wrong type.
settings::Section device_table_in(const Json& params);

/// Sets a key of the table, unless it is set.
void set_default(settings::Section& table, const std::string& key, const std::string& value);

}  // namespace blomers::agent
