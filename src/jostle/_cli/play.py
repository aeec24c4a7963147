"""`jostle play`: the sandbox's command line."""

import argparse
import math
import os
from functools import partial
from pathlib import Path

from jostle._atomic import check_writable
from jostle._cli.signals import unwinding_on_signals
from jostle._extras import require
lazy from jostle._sandbox.app import SCENES, App
lazy from jostle._sandbox.scene import Settings
lazy from jostle._sandbox.table import Table
lazy from jostle._sandbox.window import Showing, open_window, show
lazy from jostle._tables.circles import read_circles

SCENE_NAMES = "pair", "shove", "crowd", "pit", "gas", "horde", "funnel"
_MOST_CIRCLES = 1_000_000  # about a gigabyte, and more than the window has pixels


def add_arguments(parser: argparse.ArgumentParser) -> None:
    scenes = ", ".join(SCENE_NAMES)
    parser.add_argument(
        "scene", nargs="?", default="crowd", metavar="SCENE", help=f"{scenes}, or a table of circles (default: crowd)"
    )
    parser.add_argument("--count", type=int, metavar="N", help="how many circles (default: the scene's own)")
    parser.add_argument("--radius", type=float, metavar="R", help="their usual radius, in pixels or a table's units")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="for their places and sizes (default: 0)")
    parser.add_argument("--frames", type=int, metavar="N", help="stop after so many frames; needs no display")
    parser.add_argument("--screenshot", metavar="OUT.png", help="save the last frame")
    parser.add_argument("--record", metavar="OUT.gif", help="save an animation")
    parser.add_argument("--demo", action="store_true", help="press the button and move the mouse by itself")


def _check(args: argparse.Namespace) -> None:
    if args.scene not in SCENE_NAMES and args.scene != "-" and not os.path.exists(args.scene):
        raise ValueError(f"{args.scene} is neither a file nor a scene; the scenes are {', '.join(SCENE_NAMES)}")
    for option in "count", "radius", "frames":
        value = getattr(args, option)
        if value is not None and not 0 < value < math.inf:
            raise ValueError(f"--{option} must be above 0 and finite, but is {value}")
    if (args.count or 0) > _MOST_CIRCLES:
        raise ValueError(f"--count must be at most {_MOST_CIRCLES:,}, but is {args.count:,}")
    if args.seed < 0:
        raise ValueError(f"--seed must not be negative, but is {args.seed}")
    for option, endings in ("screenshot", (".png", ".jpg", ".jpeg", ".bmp")), ("record", (".gif",)):
        if (path := getattr(args, option)) is not None:
            if Path(path).suffix.lower() not in endings:
                raise ValueError(f"--{option} must end in {' or '.join(endings)}, but is {path}")
            check_writable(path)


def run(args: argparse.Namespace) -> int:
    _check(args)
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    pygame = require("pygame", "play")
    if not getattr(pygame, "IS_CE", False):
        raise ImportError(
            "this needs pygame-ce in place of pygame: run pip uninstall pygame, then pip install pygame-ce"
        )

    name, scenes = args.scene, dict(SCENES)
    if name not in SCENES:
        name, scenes[Table.name] = Table.name, partial(Table, circles=read_circles(name, args.radius))
    try:
        window = open_window()
        app = App(name, Settings(args.count, args.radius, args.seed), scenes)
        with unwinding_on_signals():  # so that a screenshot or a recording is saved
            show(app, window, Showing(args.frames, args.screenshot, args.record, args.demo))
    finally:
        pygame.quit()
    return 0
