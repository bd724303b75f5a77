"""Draws accuracy against latency as SVG, with a panel for each set of cases."""

import math
from collections.abc import Iterator, Mapping

Tools = Mapping[str, Mapping[str, float]]

WIDTH, HEIGHT = 400, 300
LEFT, RIGHT, TOP, BOTTOM = 56, 380, 40, 248
DECADES = 4
OURS, OTHERS = "#c2410c", "#475569"


def draw(panels: Mapping[str, Tools]) -> str:
    width = WIDTH * len(panels)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{HEIGHT}"'
        ' font-family="sans-serif" font-size="12">',
        f'<rect width="{width}" height="{HEIGHT}" fill="white"/>',
    ]
    for nth, (title, tools) in enumerate(panels.items()):
        lines += [f'<g transform="translate({nth * WIDTH})">', *panel(title, tools), "</g>"]
    return "\n".join([*lines, "</svg>\n"])


def panel(title: str, tools: Tools) -> Iterator[str]:
    middle = (LEFT + RIGHT) / 2
    yield text(middle, 20, f"{title} ({tools['neuralmind']['cases']} cases)")
    yield text(middle, HEIGHT - 14, "median time of the whole process (ms, log scale)")
    yield f'<g transform="rotate(-90)">{text(-(TOP + BOTTOM) / 2, 18, "right file first (%)")}</g>'
    for share in range(0, 101, 25):
        yield f'<path d="M{LEFT} {y(share)}H{RIGHT}" stroke="#e2e8f0"/>'
        yield text(LEFT - 6, y(share) + 4, str(share), "end")
    for millis in (10**decade for decade in range(DECADES + 1)):
        yield f'<path d="M{x(millis)} {TOP}V{BOTTOM}" stroke="#e2e8f0"/>'
        yield text(x(millis), BOTTOM + 16, f"{millis:,}")
    for name, row in tools.items():
        across, down = x(row["median_ms"]), y(row["hit@1"])
        colour = OURS if name == "neuralmind" else OTHERS
        yield f'<circle cx="{across}" cy="{down}" r="5" fill="{colour}"/>'
        yield text(across, down - 9, name)


def x(millis: float) -> int:
    return round(LEFT + (RIGHT - LEFT) * math.log10(millis) / DECADES)


def y(share: float) -> int:
    return round(BOTTOM - (BOTTOM - TOP) * share / 100)


def text(across: float, down: float, words: str, anchor: str = "middle") -> str:
    return f'<text x="{across}" y="{down}" text-anchor="{anchor}">{words}</text>'
