"""`glassward validate`, for `ray job submit --working-dir . -- python jobs/validate.py ...`."""

from glassward.cli import main

if __name__ == "__main__":
    main("validate")
