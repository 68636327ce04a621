blomers_tests(agent-system blomers::wire PROGRAMS blomers-agent blomers)
