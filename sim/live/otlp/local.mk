# A library of its own, so that only programs that export need $(CURL_LIBS).
noinst_LIBRARIES += sim/libotlp.a
sim_libotlp_a_SOURCES = \
	%D%/export_config.c \
	%D%/export_config.h \
	%D%/exporter.c \
	%D%/exporter.h \
	%D%/http_poster.c \
	%D%/http_poster.h \
	%D%/payload.c \
	%D%/payload.h
