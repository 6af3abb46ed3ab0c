"""`glassward predict`, for `ray job submit --working-dir . -- python jobs/predict.py ...`."""

from glassward.cli import main

if __name__ == "__main__":
    main("predict")
