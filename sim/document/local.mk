sim_libsim_a_SOURCES += \
	%D%/doc.c \
	%D%/doc.h \
	%D%/doc_edit.c \
	%D%/doc_edit.h \
	%D%/doc_read.c \
	%D%/doc_write.c \
	%D%/doc_yaml.h \
	%D%/fetch.c \
	%D%/fetch.h \
	%D%/inputs.c \
	%D%/inputs.h \
	%D%/json_writer.c \
	%D%/json_writer.h \
	%D%/settings.c \
	%D%/settings.h \
	%D%/unknown_key.c \
	%D%/unknown_key.h \
	%D%/values.c \
	%D%/values.h
