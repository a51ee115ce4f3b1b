"""Pages and figures: `varkit.report.of(result)` shows a result of the API."""

from importlib import import_module

from varkit.errors import UsageError
from varkit.report.page import Report

# Each kind of page is imported only when it is asked for.
_PAGES = {
    "Explanation": "verdicts",
    "Evaluation": "evaluation",
    "Dialects": "dialects",
    "Styles": "styles",
    "BreakReport": "breaks",
}

__all__ = ["Report", "of"]


def of(result: object) -> Report:
    if (name := type(result).__name__) not in _PAGES:
        raise UsageError(f"A report shows one of {', '.join(_PAGES)}; got {name}. For verdicts, use varkit.explain.")
    return import_module(f"varkit.report.{_PAGES[name]}").report(result)
