models_libmodels_a_SOURCES += \
	%D%/cordon.c \
	%D%/cordon.h \
	%D%/gates.c \
	%D%/gates.h \
	%D%/host.c \
	%D%/host.h \
	%D%/host_state.c \
	%D%/host_state.h \
	%D%/qp_table.c \
	%D%/qp_table.h \
	%D%/rate.c \
	%D%/rate.h \
	%D%/receiver.c \
	%D%/receiver.h \
	%D%/recovery.c \
	%D%/recovery.h \
	%D%/rx_buffer.c \
	%D%/rx_buffer.h \
	%D%/sender.c \
	%D%/sender.h \
	%D%/trace.c \
	%D%/trace.h
