models_libmodels_a_SOURCES += \
	%D%/ets.c \
	%D%/ets.h \
	%D%/flow_control.c \
	%D%/flow_control.h \
	%D%/link.c \
	%D%/link.h \
	%D%/pause_root.c \
	%D%/pause_root.h \
	%D%/pfc.c \
	%D%/pfc.h \
	%D%/qos.c \
	%D%/qos.h \
	%D%/queue.h \
	%D%/tap.c \
	%D%/tap.h \
	%D%/watchdog.c \
	%D%/watchdog.h
