# Other programs read what Tandem writes, and the reverse. `make check` needs none of them.
exchange = $(AM_TESTS_ENVIRONMENT) TANDEM_LIBRARY='$(abs_builddir)/core/.libs/libtandem.so' \
    PYTHONPATH='$(abs_srcdir)/tests/exchange' $(PYTHON) -B -m unittest

.PHONY: check-numpy check-kaldi-files
check-numpy: all
	$(exchange) with_numpy with_scipy

check-kaldi: check-kaldi-files
check-kaldi-files: all have-kaldi
	@$(MKDIR_P) tests/exchange
	$(call build_with_kaldi,tests/exchange/copy_object)
	export PATH="$(abs_builddir)/tests/exchange:$$PATH:$(abspath $(KALDI))/bin"; $(exchange) with_kaldi

CLEANFILES += tests/exchange/copy_object
EXTRA_DIST += \
    tests/exchange/copy_object.cc \
    tests/exchange/exchange.py \
    tests/exchange/libtandem.py \
    tests/exchange/with_kaldi.py \
    tests/exchange/with_numpy.py \
    tests/exchange/with_scipy.py
