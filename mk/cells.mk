# Unit tests of the myocyte and euclidean-cluster kernels, which link their CPU code.
CELLS_COMMON := $(wildcard kernels/common/*.c)

$(BUILD)/objects/kernels/%.o: WARNINGS += -Wno-unknown-pragmas

$(BUILD)/tests/test_myocyte: $(call objects,$(CELLS_COMMON) \
    $(addprefix kernels/myocyte/,cpu_double.c data.c rkc.c verify.c))
$(BUILD)/tests/test_euclidean_cluster: $(call objects,$(CELLS_COMMON) \
    $(addprefix kernels/euclidean-cluster/,cpu.c frames.c streets.c verify.c))
