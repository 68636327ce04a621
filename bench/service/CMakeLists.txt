blomers_benchmark(service blomers::test_services blomers::test_peer)
add_dependencies(bench-service blomers blomers-agent blomers-scheduler)
