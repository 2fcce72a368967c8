# libFuzzer needs clang and its own flags throughout, so the library and the modules that the
# targets load are compiled again, into fuzz/.
FUZZ_CC = clang
FUZZ_CFLAGS = -O1 -gline-tables-only
FUZZ_SECONDS = 600
FUZZ_FLAGS = -max_total_time=$(FUZZ_SECONDS)
FUZZ_TARGETS = $(fuzz_targets)

fuzz_readers = npy mtx kaldi scp bmat
fuzz_targets = $(fuzz_readers) formula options
fuzz_programs = $(fuzz_targets:%=fuzz/%) fuzz/make_seeds
fuzz_modules = fuzz/tandem/reference.so fuzz/tandem/crosscheck.so fuzz/tandem/meter.so
fuzz_cc = $(FUZZ_CC) $(AM_CFLAGS) $(FUZZ_CFLAGS) -fsanitize=address,undefined \
    -fno-sanitize-recover=all
fuzz_objects = $(patsubst %.c,fuzz/objects/%.o,$(filter %.c,$1))
fuzz_link = $(AM_V_GEN)$(MKDIR_P) $(@D) && $(fuzz_cc) -o $@ $^

# The stack's depth varies with its address, and would make runs of one seed differ.
fuzz/objects/%.o: %.c
	$(AM_V_CC)$(MKDIR_P) $(@D) && $(fuzz_cc) -I. $(AM_CPPFLAGS) -fsanitize=fuzzer-no-link \
	    -fno-sanitize-coverage=stack-depth -fPIC -MMD -MP -c -o $@ $<
-include $(wildcard fuzz/objects/*/*.d fuzz/objects/*/*/*.d fuzz/objects/*/*/*/*.d)

fuzz/libtandem.so: $(call fuzz_objects,$(filter-out core/nn/%,$(core_libtandem_la_SOURCES)))
	$(fuzz_link) -shared -Wl,-soname,$(@F) -Wl,--version-script=$(srcdir)/core/libtandem.map

fuzz/tandem/reference.so: $(call fuzz_objects,$(modules_reference_la_SOURCES))
fuzz/tandem/meter.so: $(call fuzz_objects,$(tests_modules_meter_la_SOURCES))
fuzz/tandem/crosscheck.so: $(call fuzz_objects,$(modules_crosscheck_la_SOURCES) \
    $(plugins_crosscheck_libranges_la_SOURCES))
$(fuzz_modules):
	$(fuzz_link) -shared -Wl,-Bsymbolic -Wl,-z,nodelete

$(fuzz_readers:%=fuzz/%): $(call fuzz_objects,tests/fuzz/folder.c tests/fuzz/reading.c)
$(fuzz_programs): fuzz/%: $(call fuzz_objects,tests/fuzz/%.c tests/fuzz/fuzz.c) fuzz/libtandem.so
	$(fuzz_link) -Wl,-rpath,'$$ORIGIN' $(if $(filter $*,$(fuzz_targets)),-fsanitize=fuzzer)

fuzz_runs = $(fuzz_targets:%=fuzz-%)
.PHONY: fuzz $(fuzz_runs)
fuzz: $(FUZZ_TARGETS:%=fuzz-%)
$(fuzz_runs): fuzz-%: fuzz/% fuzz/make_seeds $(fuzz_modules)
	@$(srcdir)/tests/fuzz/run fuzz $* $(FUZZ_FLAGS)

EXTRA_DIST += tests/fuzz/run tests/fuzz/make_seeds.c \
    $(foreach name,folder fuzz reading,tests/fuzz/$(name).c tests/fuzz/$(name).h) \
    $(foreach kind,c dict seeds,$(fuzz_targets:%=tests/fuzz/%.$(kind)))
