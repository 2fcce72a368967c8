# Both need abigail-tools, and a build with -g. Any module would do for the modules' side.
abi_baseline = $(srcdir)/abi/baseline.py $(@:-abi=)
check-abi update-abi: $(lib_LTLIBRARIES) modules/reference.la
	$(abi_baseline) $(srcdir)/abi/libtandem.abi core/.libs/libtandem.so \
	    $(srcdir)/core/include/tandem --macros $(srcdir)/abi/libtandem.macros
	$(abi_baseline) $(srcdir)/abi/module.abi modules/.libs/reference.so \
	    $(srcdir)/core/include/tandem
if HAVE_MPI
	$(abi_baseline) $(srcdir)/abi/libtandem-mpi.abi mpi/.libs/libtandem-mpi.so \
	    $(srcdir)/mpi/include/tandem
endif

EXTRA_DIST += abi/README.md abi/baseline.py abi/libtandem.abi abi/libtandem.macros \
    abi/libtandem-mpi.abi abi/module.abi
