"""Draws how far ahead of or behind each peer Seedbed is, as an SVG."""

from collections.abc import Sequence
from html import escape
from math import log10

from cells import PEERS, rounded
from headline import Row

LABELS, DECADE, LINE, WIDTH = 400, 125, 22, 900


def lead(row: Row, ratio: float) -> float:
    return ratio if row.line.metric.more_is_better else 1 / ratio


def place(times: float) -> float:
    return LABELS + DECADE * (0.6 + min(max(log10(times), -0.6), 3))


def svg(rows: Sequence[Row]) -> str:
    shown = [(row, row.ratio(row.line.peer)) for row in rows if row.line.peer in PEERS and not row.line.absolute]
    shown = [(row, ratio) for row, ratio in shown if ratio]
    bottom = 50 + LINE * len(shown)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 30}" font-family="sans-serif" '
        'font-size="12"><rect width="100%" height="100%" fill="white"/>',
        '<text x="12" y="24" font-size="14">How many times cheaper or faster than the peer; a tick marks the target'
        "</text>",
    ]
    for times in (1, 10, 100, 1000):
        parts.append(f'<path d="M{place(times):.0f} 42V{bottom}" stroke="#ccc"/>')
        parts.append(f'<text x="{place(times):.0f}" y="{bottom + 16}" text-anchor="middle">{times}×</text>')
    for index, (row, ratio) in enumerate(shown):
        y, end, target = 58 + LINE * index, place(lead(row, ratio)), place(lead(row, row.line.bound))
        colour = "#2e7d4f" if row.is_met else "#d9892b"
        label = escape(f"{row.line.title.replace('`', '')} · {row.line.peer}")
        parts += [
            f'<text x="{LABELS - 8}" y="{y + 4}" text-anchor="end">{label}</text>',
            f'<path d="M{place(1):.0f} {y}H{end:.0f}" stroke="{colour}" stroke-width="14"/>',
            f'<path d="M{target:.0f} {y - 9}v18" stroke="black" stroke-width="2"/>',
            f'<text x="{max(end, target) + 6:.0f}" y="{y + 4}">{rounded(lead(row, ratio))}×</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])
