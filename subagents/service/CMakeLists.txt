blomers_add_all_folders()
blomers_library(agent
  PUBLIC blomers::agent_devices blomers::agent_enrolment blomers::processes blomers::snmp
  PRIVATE blomers::arguments blomers::cpu blomers::gpu blomers::history_answers blomers::memory
    blomers::network blomers::process blomers::report_formats blomers::software blomers::statsd
    blomers::storage blomers::system blomers::watch)
blomers_program(blomers-agent blomers::agent)
