// What was agreed on a delegated or guaranteed job, as a document of WS-Agreement (the Open Grid Forum's
// GFD.107).
#pragma once

#include <string>

#include "db/journal/job_journal.hpp"
#include "scheduler/federation/negotiation/agreement.hpp"

namespace blomers::federation {

/// Both sites of the agreement give it the same ID, parties and promised end.
std::string delegation_document(const Contact& self, const db::JobRow& job, const Agreement& agreement);

std::string guarantee_document(const Contact& self, const db::JobRow& job, Timestamp deadline);

}  // namespace blomers::federation
