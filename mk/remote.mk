# tests/remote/test_fetch.py reaches runner/remote through this program.
TEST_NEEDS += $(BUILD)/tests/fetch

$(BUILD)/tests/fetch: $(BUILD)/objects/tests/remote/fetch.o $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(LIBS)
