"""The Okabe-Ito colours, which readers with colour blindness can tell apart."""

RAISES, LOWERS, GREY, INK = "#D55E00", "#0072B2", "#8a8f98", "#39414d"

_MODELS = {
    "student": "#0072B2",
    "kd": "#56B4E9",
    "teacher": "#009E73",
    "network": "#CC79A7",
    "xgboost": "#D55E00",
    "scorecard": "#E69F00",
    "interaction": "#6A3D9A",
}


def colour(model: str) -> str:
    """The same for a model on every page and in every figure."""
    return _MODELS.get(model, "#000000")
