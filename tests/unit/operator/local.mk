tests_unit_hicain_unit_SOURCES += \
	%D%/test_inspection.c \
	%D%/test_rules.c
