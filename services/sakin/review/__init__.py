"""Looking after a result: the report, explain, compare, verify and erase."""
