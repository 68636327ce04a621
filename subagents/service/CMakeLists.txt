blomers_library(agent
                PUBLIC blomers::history blomers::polling blomers::settings blomers::snmp blomers::wire
                PRIVATE blomers::arguments blomers::cpu blomers::memory blomers::network blomers::storage
                        blomers::software blomers::watch blomers::statsd blomers::snmp_agentx blomers::agent_forecasts)
blomers_program(blomers-agent blomers::agent)
