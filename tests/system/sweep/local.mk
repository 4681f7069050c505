SYSTEM_TESTS += \
	%D%/test_sweep_input.py \
	%D%/test_sweep_ranking.py \
	%D%/test_sweep_sharing.py \
	%D%/test_sweep_tables.py
EXTRA_DIST += %D%/sweeping.py
