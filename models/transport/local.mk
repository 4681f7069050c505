models_libmodels_a_SOURCES += \
	%D%/profile.h \
	%D%/psn_set.c \
	%D%/psn_set.h
