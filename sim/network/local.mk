sim_libsim_a_SOURCES += \
	%D%/adapters.c \
	%D%/adapters.h \
	%D%/edges.c \
	%D%/edges.h \
	%D%/ideal.c \
	%D%/ideal.h \
	%D%/network.c \
	%D%/network.h \
	%D%/path.c \
	%D%/path.h \
	%D%/record/counters.c \
	%D%/record/counters.h \
	%D%/record/ranking.h \
	%D%/record/rates.c \
	%D%/record/rates.h \
	%D%/record/record_setup.c \
	%D%/record/record_setup.h \
	%D%/record/series.c \
	%D%/record/series.h \
	%D%/record/series_state.c \
	%D%/record/trails.c \
	%D%/record/trails.h \
	%D%/spread.c \
	%D%/spread.h \
	%D%/subnet.c \
	%D%/subnet.h
