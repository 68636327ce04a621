#include "scheduler/federation/ws_agreement.hpp"

#include <fmt/core.h>

#include "core/xml/xml.hpp"

namespace blomers::federation {
namespace {

struct AgreedTerms {
  std::string id;
  std::string initiator;
  std::string responder;  ///< which provides the service
  std::optional<Seconds> core_time;
  Timestamp end;
};

std::string ws_agreement_document(const db::JobRow& job, const AgreedTerms& terms) {
  const std::string end = format_timestamp(std::chrono::ceil<std::chrono::seconds>(terms.end));
  pugi::xml_document document;
  pugi::xml_node root = add_element(document.root(), "wsag:Agreement",
                                    {{"xmlns:wsag", "http://schemas.ggf.org/graap/2007/03/ws-agreement"},
                                     {"xmlns:jsdl", "http://schemas.ggf.org/jsdl/2005/11/jsdl"},
                                     {"wsag:AgreementId", terms.id}});
  add_element(root, "wsag:Name", {}, job.name);
  const pugi::xml_node context = root.append_child("wsag:Context");
  add_element(context, "wsag:AgreementInitiator", {}, terms.initiator);
  add_element(context, "wsag:AgreementResponder", {}, terms.responder);
  add_element(context, "wsag:ServiceProvider", {}, "AgreementResponder");

  const pugi::xml_node all = root.append_child("wsag:Terms").append_child("wsag:All");
  pugi::xml_node description =
      add_element(all, "wsag:ServiceDescriptionTerm", {{"wsag:Name", "work"}, {"wsag:ServiceName", "job"}})
          .append_child("jsdl:JobDefinition")
          .append_child("jsdl:JobDescription");
  add_element(description.append_child("jsdl:JobIdentification"), "jsdl:JobName", {}, job.name);
  if (terms.core_time)
    add_element(description.append_child("jsdl:Resources").append_child("jsdl:TotalCPUTime"), "jsdl:Exact",
                {}, fmt::format("{:.0f}", terms.core_time->count()));

  pugi::xml_node guarantee =
      add_element(all, "wsag:GuaranteeTerm", {{"wsag:Name", "end"}, {"wsag:Obligated", "ServiceProvider"}});
  add_element(guarantee, "wsag:ServiceScope", {{"wsag:ServiceName", "job"}});
  const pugi::xml_node target =
      guarantee.append_child("wsag:ServiceLevelObjective").append_child("wsag:KPITarget");
  add_element(target, "wsag:KPIName", {}, "LatestEndTime");
  add_element(target, "wsag:CustomServiceLevel", {}, end);
  guarantee.append_child("wsag:BusinessValueList");  // required, but nothing is paid or forfeited
  return dump_xml(document);
}

}  // namespace

std::string delegation_document(const Contact& self, const db::JobRow& job, const Agreement& agreement) {
  const bool at_home = agreement.side == Agreement::Side::home;
  const Contact& home = at_home ? self : agreement.partner;
  const Contact& host = at_home ? agreement.partner : self;
  return ws_agreement_document(
      job, {fmt::format("urn:blomers:{}:agreement:{}", home.id, agreement.proposal.agreement), home.name,
            host.name, agreement.proposal.work.core_time, agreement.promised_end});
}

std::string guarantee_document(const Contact& self, const db::JobRow& job, Timestamp deadline) {
  return ws_agreement_document(job, {fmt::format("urn:blomers:{}:guarantee:{}", self.id, job.id), job.user,
                                     self.name, std::nullopt, deadline});
}

}  // namespace blomers::federation
