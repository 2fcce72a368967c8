# A program lists this before libtandem.
check_LTLIBRARIES += tests/faults/libtour.la
tests_faults_libtour_la_SOURCES = \
    tests/faults/stops.h \
    tests/faults/stops_dense.c \
    tests/faults/stops_files.c \
    tests/faults/stops_networks.c \
    tests/faults/stops_sparse.c \
    tests/faults/tour.c tests/faults/tour.h
