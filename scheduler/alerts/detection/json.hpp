// Alerts and silences as they are listed, posted and stored.
#pragma once

#include "core/json_fwd.hpp"
#include "scheduler/alerts/detection/alert.hpp"

namespace blomers::alerts {

Json to_json(const Alert& alert);
Json to_json(const Silence& silence);

/// The same, with what a restart needs to carry on with it.
Json to_stored_json(const Alert& alert);
/// The subjects of the violations that version 0.1.0 stored have no IDs.
Alert from_stored_json(const Json& json);

/// For a webhook's member "text", which chat services show. They take "<...>" in it for a link or a mention.
std::string chat_text(std::string_view plain);

}  // namespace blomers::alerts
