"""Figures as files for a paper."""

import io

import matplotlib as mpl
from matplotlib.figure import Figure


def vector_pdf(figure: Figure) -> bytes:
    """Without a date, so that the same figure gives the same file."""
    content = io.BytesIO()
    with mpl.rc_context({"pdf.fonttype": 42}):  # TrueType, as many publishers refuse Type 3 fonts
        figure.savefig(content, format="pdf", bbox_inches="tight", metadata={"CreationDate": None})
    return content.getvalue()
