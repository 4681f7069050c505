sim_libsim_a_SOURCES += \
	%D%/action.c \
	%D%/action.h \
	%D%/configure.c \
	%D%/deadlock.c \
	%D%/deadlock.h \
	%D%/driver.c \
	%D%/driver.h \
	%D%/faults.c \
	%D%/handlers.h \
	%D%/open_run.c \
	%D%/open_run.h \
	%D%/port_queries.c \
	%D%/queries.c \
	%D%/request.c \
	%D%/request.h \
	%D%/row_cursor.c \
	%D%/row_cursor.h \
	%D%/rules.c \
	%D%/run.c \
	%D%/run.h \
	%D%/stall.c \
	%D%/stall.h \
	%D%/tables.c \
	%D%/tos.c \
	%D%/updates.c
