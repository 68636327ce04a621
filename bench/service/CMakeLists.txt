blomers_benchmark(service blomers::test_peer blomers::test_services blomers::wire_access)
add_dependencies(bench-service blomers blomers-agent blomers-scheduler)
