"""`glassward attribute`, for `ray job submit --working-dir . -- python jobs/attribute.py ...`."""

from glassward.cli import main

if __name__ == "__main__":
    main("attribute")
