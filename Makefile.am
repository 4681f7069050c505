AM_CPPFLAGS = -I$(top_srcdir) -D_GNU_SOURCE $(DEPS_CFLAGS) $(CURL_CFLAGS) $(MPI_CFLAGS)
# Fused multiply-add would round differently from one processor to the next.
AM_CFLAGS = -std=gnu11 -ffp-contract=off \
	-Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla \
	-Wno-missing-field-initializers $(WERROR_CFLAGS)

HICAIN_LIBS = sim/libsim.a models/libmodels.a topo/libtopo.a $(DEPS_LIBS)

bin_PROGRAMS =
noinst_LIBRARIES =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = .ci/layers.py LICENSE quickstart docs scenarios

# Arguments for `find` that pass over what an editor, Python or a run leaves among the sources.
NOT_SHIPPED = \( -name '.*' -o -name '*[!A-Za-z0-9._+-]*' -o -name __pycache__ -o -name results \
	-o -name local.mk \) -prune -o

include topo/local.mk
include models/local.mk
include sim/local.mk
include scenarios/local.mk
include tests/local.mk

# `make distcheck` does without Node.js, as a release must. It runs only these tests, unless it is
# given DISTCHECK_TESTS=all.
AM_DISTCHECK_CONFIGURE_FLAGS = NODE=false NPM=false
DISTCHECK_TESTS = $(filter tests/unit/%,$(TESTS)) tests/system/test_cli.py \
	tests/system/install/test_install.py
DISTCHECK_SUBSET = $(if $(filter all,$(DISTCHECK_TESTS)),,TESTS='$(DISTCHECK_TESTS)')
AM_MAKEFLAGS = $(if $(filter distcheck,$(MAKECMDGOALS)),$(DISTCHECK_SUBSET))

# The page is kept with the sources so that it can be read there; a test keeps it current.
.PHONY: reference
reference: hicain-sim$(EXEEXT)
	./hicain-sim$(EXEEXT) reference >$(top_srcdir)/docs/reference.md
