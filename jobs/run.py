"""`glassward run`, for `ray job submit --working-dir . -- python jobs/run.py ...`."""

from glassward.cli import main

if __name__ == "__main__":
    main("run")
