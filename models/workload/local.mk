models_libmodels_a_SOURCES += \
	%D%/collective.c \
	%D%/collective.h \
	%D%/headers.c \
	%D%/headers.h \
	%D%/patterns.c \
	%D%/patterns.h \
	%D%/sizes.c \
	%D%/sizes.h \
	%D%/workload.c \
	%D%/workload.h
