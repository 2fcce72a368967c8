lib_LTLIBRARIES = core/libtandem.la
core_libtandem_la_SOURCES = core/include/tandem/tandem.h
