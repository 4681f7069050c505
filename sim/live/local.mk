sim_libsim_a_SOURCES += \
	%D%/daemon_settings.c \
	%D%/daemon_settings.h \
	%D%/hello.c \
	%D%/hello.h \
	%D%/jack.c \
	%D%/jack.h \
	%D%/jack_io.c \
	%D%/listener.c \
	%D%/listener.h \
	%D%/log.c \
	%D%/log.h \
	%D%/loop.c \
	%D%/loop.h \
	%D%/management.c \
	%D%/management.h \
	%D%/realtime.c \
	%D%/realtime.h \
	%D%/replay.c \
	%D%/replay.h \
	%D%/session.c \
	%D%/session.h \
	%D%/socket_folder.c \
	%D%/socket_folder.h \
	%D%/tape.c \
	%D%/tape.h \
	%D%/tape_file.c \
	%D%/tape_file.h \
	%D%/unix_socket.c \
	%D%/unix_socket.h

bin_PROGRAMS += hicain-vswitchd
hicain_vswitchd_SOURCES = sim/cmd/vswitchd.c
hicain_vswitchd_LDADD = sim/libotlp.a $(HICAIN_LIBS) $(CURL_LIBS)
