blomers_tests(agent-tasks blomers::agent_tasks)
