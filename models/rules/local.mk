models_libmodels_a_SOURCES += \
	%D%/inspect.c \
	%D%/inspect.h \
	%D%/layers.c \
	%D%/layers.h \
	%D%/rule.c \
	%D%/rule.h \
	%D%/table.c \
	%D%/table.h
