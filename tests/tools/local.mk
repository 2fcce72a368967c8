tool_tests = tests/tools/check.sh tests/tools/command.sh tests/tools/files.sh \
    tests/tools/info.sh
TESTS += $(tool_tests)
EXTRA_DIST += $(tool_tests) tests/tools/tandem.sh
