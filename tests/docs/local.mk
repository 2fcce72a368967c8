doc_tests = tests/docs/code.sh tests/docs/lists.sh tests/docs/references.sh
TESTS += $(doc_tests)
EXTRA_DIST += $(doc_tests) tests/docs/pages.sh tests/docs/program.awk
