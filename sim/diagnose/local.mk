sim_libsim_a_SOURCES += \
	%D%/buffers.c \
	%D%/fabric.c \
	%D%/finding.c \
	%D%/finding.h \
	%D%/findings.c \
	%D%/findings.h \
	%D%/idle_rules.c \
	%D%/idle_settings.c \
	%D%/markings.c \
	%D%/pause_roots.c \
	%D%/subnets.c \
	%D%/trouble.c \
	%D%/updates.c
