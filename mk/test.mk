UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/test_*.c))
UNIT_SUPPORT := $(call objects,$(filter-out tests/unit/test_%,$(wildcard tests/unit/*.c)))

.PHONY: test test-sanitize test-programs run-tests
test: ## Install what is missing, build, and run the tests that need no GPU
	@scripts/install-packages build test dist
	@$(MAKE) -s -j$(JOBS) run-tests

test-sanitize: ## The same under AddressSanitizer and UndefinedBehaviorSanitizer
	@$(MAKE) test SANITIZE=1

# TESTS narrows it: make run-tests TESTS="tests/cli/test_resume.py -k killed"
run-tests: test-programs
	RUNNER_BUILD=$(abspath $(BUILD)) SANITIZE=$(SANITIZE) $(PYTHON) -m pytest $(or $(TESTS),-n $(JOBS))

.SECONDEXPANSION:
test-programs: all $(UNIT_TESTS) $$(TEST_NEEDS)

# A test of code outside the library names the extra objects as prerequisites, in a file of mk/.
$(BUILD)/tests/test_%: $(BUILD)/objects/tests/unit/test_%.o $(UNIT_SUPPORT) $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) -o $@ $(filter %.o,$^) $(LIBRARY) $(LIBS) -lcmocka
