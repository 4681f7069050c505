models_libmodels_a_SOURCES += \
	%D%/bridge.c \
	%D%/bridge.h \
	%D%/buffer.c \
	%D%/buffer.h \
	%D%/ecn.h \
	%D%/fdb.c \
	%D%/fdb.h \
	%D%/policy.c \
	%D%/policy.h \
	%D%/router.c \
	%D%/router.h \
	%D%/switch.c \
	%D%/switch.h
