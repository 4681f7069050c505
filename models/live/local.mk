models_libmodels_a_SOURCES += \
	%D%/edge.c \
	%D%/edge.h \
	%D%/inbound.c \
	%D%/responder.c \
	%D%/responder.h \
	%D%/static_lft.c \
	%D%/static_lft.h
