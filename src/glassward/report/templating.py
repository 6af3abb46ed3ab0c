"""What all pages share. Importing this does not load Matplotlib."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from glassward.explaining.wording import label
from glassward.limits import masked
from glassward.report.colours import colour


def signed(number: float, decimals: int = 2) -> str:
    """
    >>> signed(-0.456), signed(3, 0)
    ('−0.46', '+3')
    """
    return f"{number:+z.{decimals}f}".replace("-", "−")


def percent(share: float) -> str:
    """To a tenth of a percent; under 1%, to two digits.

    >>> percent(0.1234), percent(0.00012)
    ('12.3%', '0.012%')
    """
    return f"{100 * share:.2g}%" if 1e-6 <= share < 0.01 else f"{share:.1%}"


def environment() -> Environment:
    pages = Environment(
        loader=PackageLoader("glassward.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters.update(masked=masked, label=label, colour=colour, signed=signed, percent=percent)
    return pages
