tool_tests = tests/tools/check.sh tests/tools/command.sh tests/tools/files.sh \
    tests/tools/info.sh tests/tools/replay.sh
TESTS += $(tool_tests)
EXTRA_DIST += $(tool_tests) tests/tools/saved-1 tests/tools/tandem.sh
