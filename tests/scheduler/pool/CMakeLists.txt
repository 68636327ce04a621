blomers_tests(pool blomers::pool)
