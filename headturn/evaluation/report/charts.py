"""Matplotlib's charts as inline SVG that follows the page's light or dark colours."""

import io
from html import escape

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Matplotlib draws in these stand-ins, and each is then swapped for the style sheet's variable.
COLOURS = {
    name: f"#0000{number:02x}"
    for number, name in enumerate(("ours", "marked", "third", "fourth", "soft", "rule"), 1)
}
OURS, MARKED, THIRD, FOURTH, SOFT, RULE = COLOURS.values()
WIDTH_INCHES = 6.4


def new_chart(across: str, up: str, height_inches: float = 3.4) -> Axes:
    axes = Figure((WIDTH_INCHES, height_inches), layout="constrained").subplots()
    axes.set_xlabel(across, color=SOFT)
    axes.set_ylabel(up, color=SOFT)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0, labelcolor=SOFT)
    axes.grid(axis="y", color=RULE)
    axes.set_axisbelow(True)
    return axes


def captioned(axes: Axes, caption: str) -> str:
    """The finished chart as an HTML figure."""
    if axes.get_legend_handles_labels()[0]:
        axes.legend(frameon=False, labelcolor=SOFT, loc="upper left", bbox_to_anchor=(0, -0.2), ncols=2)
    file, figure = io.StringIO(), axes.get_figure(root=True)
    assert figure
    with matplotlib.rc_context({"svg.fonttype": "none"}):  # text stays text
        no_metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(file, format="svg", transparent=True, metadata=no_metadata)
    description = escape(f"{axes.get_ylabel()} against {axes.get_xlabel()}")
    svg = f'<svg role="img" aria-label="{description}"' + file.getvalue().partition("<svg")[2]
    for name, stand_in in COLOURS.items():
        svg = svg.replace(f": {stand_in}", f": var(--{name})")
    return f"<figure>{svg}<figcaption>{escape(caption)}</figcaption></figure>"
