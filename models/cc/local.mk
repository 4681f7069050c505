models_libmodels_a_SOURCES += \
	%D%/cc.h \
	%D%/dcqcn.c \
	%D%/dctcp.c \
	%D%/hpcc.c \
	%D%/none.c \
	%D%/registry.c \
	%D%/timely.c
