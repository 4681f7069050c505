sim_libsim_a_SOURCES += \
	%D%/clock.h \
	%D%/engine.c \
	%D%/engine.h \
	%D%/gather.c \
	%D%/gather.h \
	%D%/huge_pages.c \
	%D%/huge_pages.h \
	%D%/mail_batch.c \
	%D%/mail_batch.h \
	%D%/part.c \
	%D%/part.h \
	%D%/partition.c \
	%D%/partition.h \
	%D%/processes.c \
	%D%/processes.h \
	%D%/split.c \
	%D%/split.h \
	%D%/thread_pool.c \
	%D%/thread_pool.h \
	%D%/thread_tuner.c \
	%D%/thread_tuner.h \
	%D%/timer_wheel.c \
	%D%/timer_wheel.h \
	%D%/windows.c \
	%D%/windows.h
