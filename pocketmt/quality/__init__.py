"""Row checks, expectation suites and drift."""
