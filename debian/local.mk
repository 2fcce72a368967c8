debian_packages = libtandem0 libtandem-dev libtandem-mpi0 libtandem-mpi-dev tandem-backend-cpu \
    tandem-backend-cuda tandem-plugins tandem-tools
EXTRA_DIST += $(debian_packages:%=debian/%.install) debian/changelog debian/control \
    debian/copyright debian/libtandem-dev.docs debian/libtandem-dev.examples \
    debian/libtandem0.symbols debian/libtandem-mpi0.symbols debian/rules debian/source/format \
    debian/libtandem-mpi0.lintian-overrides debian/tandem-backend-cuda.lintian-overrides
