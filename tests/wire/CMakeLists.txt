blomers_tests(wire blomers::test_peer)
