import runpy
import threading
from pathlib import Path

import numpy as np
import pygame
import pytest
from PIL import Image
from pytest import approx

import jostle
from jostle._cli import main
from jostle._cli.play import SCENE_NAMES
from jostle._sandbox import window
from jostle._sandbox.app import SCENES, App
from jostle._sandbox.canvas import BUTTON
from jostle._sandbox.painting import paint
from jostle._sandbox.scene import Settings


@pytest.fixture(autouse=True)
def no_display(monkeypatch, tmp_path):
    for name in "DISPLAY", "WAYLAND_DISPLAY":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    monkeypatch.chdir(tmp_path)


def frames(app, count):
    for _ in range(count):
        app.frame()
    return app.scene.world


def move(app, position):
    app.handle(pygame.Event(pygame.MOUSEMOTION, pos=position))


def click(app, position, button=pygame.BUTTON_LEFT, hold=False):
    for kind in [pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP][: 2 - hold]:
        app.handle(pygame.Event(kind, pos=position, button=button))


def press(app, key):
    app.handle(pygame.Event(pygame.KEYDOWN, key=key))


def test_pair_moves_only_for_its_button_and_a_right_click():
    app = App("pair", Settings())
    assert frames(app, 5).xy.tolist() == [[300, 420], [320, 450]]
    assert "distance 36.06" in app.scene.facts() and "depth 63.94" in app.scene.facts()
    click(app, BUTTON.center)
    assert frames(app, 5).xy == approx(np.array([(282.265, 393.397), (337.735, 476.603)]), abs=1e-3)
    click(app, (700, 300), pygame.BUTTON_RIGHT)
    assert frames(app, 1).xy[1].tolist() == [700, 300]


@pytest.mark.parametrize(("keys", "moves_equally"), [([], False), ([pygame.K_m], True)])
def test_the_mass_key_decides_who_gives_way(keys, moves_equally):
    app = App("pair", Settings())
    app.handle(pygame.Event(pygame.MOUSEWHEEL, y=5))
    before = frames(app, 1).xy.copy()
    for key in *keys, pygame.K_RETURN:
        press(app, key)
    first, second = np.hypot(*(frames(app, 1).xy - before).T)
    assert (first == approx(second)) == moves_equally


def test_shove_follows_the_mouse_and_nothing_coasts():
    app = App("shove", Settings())
    move(app, (200, 300))
    shoved = frames(app, 1).xy.copy()
    assert shoved[1].tolist() == [200, 300]
    assert np.hypot(*(shoved[0] - shoved[1])) >= 100
    assert (frames(app, 20).xy == shoved).all()


@pytest.mark.parametrize("seed", range(3))
def test_crowd_waits_for_its_button_and_then_clears_every_overlap(seed):
    app = App("crowd", Settings(seed=seed))
    start = app.scene.world.xy.copy()
    move(app, (500, 300))
    assert (frames(app, 3).xy == start).all() and len(start) == 100
    assert len(jostle.overlaps(start, 50)) > 100
    click(app, BUTTON.center)
    move(app, (500, 300))
    assert frames(app, 60).xy[0].tolist() == [500, 300]
    assert app.scene.facts().endswith("overlaps: 0")


def test_pit_pours_and_stirs():
    app = App("pit", Settings(200))
    click(app, (500, 100), pygame.BUTTON_RIGHT, hold=True)
    poured = len(frames(app, 30))
    click(app, (500, 100), pygame.BUTTON_RIGHT)
    assert poured > 200 and app.scene.spoon is None
    click(app, (300, 300), hold=True)
    assert frames(app, 2)[app.scene.spoon].position == (300, 300)
    click(app, (300, 300))
    frames(app, 2)
    assert app.scene.spoon is None


def test_the_horde_closes_in():
    app = App("horde", Settings(500))
    move(app, (100, 100))
    before = np.hypot(*(frames(app, 1).xy - 100).T).mean()
    assert np.hypot(*(frames(app, 60).xy - 100).T).mean() < before - 100


def test_keys_pause_step_reset_switch_and_quit():
    app = App("gas", Settings(50))
    start = app.scene.world.xy.copy()
    press(app, pygame.K_SPACE)
    assert (frames(app, 3).xy == start).all()
    press(app, pygame.K_n)
    assert (frames(app, 3).xy == frames(App("gas", Settings(50)), 1).xy).all()
    press(app, pygame.K_r)
    assert (app.scene.world.xy == start).all()
    for number, name in enumerate(SCENE_NAMES):
        press(app, pygame.K_1 + number)
        assert app.scene.name == name
    press(app, pygame.K_ESCAPE)
    assert not app.running and tuple(SCENES) == SCENE_NAMES


def test_a_scene_that_cannot_open_leaves_the_last_one():
    app = App("pair", Settings(radius=900))
    press(app, pygame.K_5)
    assert frames(app, 1).r.tolist() == [900, 900]


@pytest.mark.parametrize(("stroke", "area"), [(np.inf, np.pi * 20**2), (2.0, np.pi * (20**2 - 18**2))])
def test_painting_covers_a_circles_area_and_clips_at_the_edges(stroke, area):
    pixels = np.zeros((60, 100), np.uint32)
    paint(pixels, np.array([(30.3, 30.1), (100, 60), (1e30, -1e30)]), np.full(3, 20.0), np.full(3, 255, "u4"), stroke)
    assert (pixels & 0xFFFFFF).sum() / 255 == approx(1.25 * area, rel=0.01)


@pytest.mark.parametrize("scene", SCENE_NAMES)
@pytest.mark.parametrize("options", ["--count 1", "--count 150 --radius 8 --seed 3"])
def test_every_scene_saves_a_screenshot(scene, options):
    assert main(f"play {scene} {options} --demo --frames 40 --screenshot out.png".split()) == 0
    with Image.open("out.png") as image:
        assert (image.size, image.mode) == ((1152, 648), "RGB")
        assert len(image.crop((0, 120, 1152, 648)).getcolors(10**6)) > 10


def test_the_default_is_aqua_outlines_even_with_no_video_driver(monkeypatch):
    monkeypatch.setattr("jostle._cli.play.open_window", lambda: None)
    assert main(["play", "--screenshot", "out.png"]) == 0
    with Image.open("out.png") as image:
        assert [colour for _, colour in sorted(image.getcolors(10**6))[-3:]].count((0, 255, 255)) == 1
    assert main(["play"]) == 2


def test_a_recording_is_an_animated_gif():
    assert main(["play", "gas", "--count", "30", "--frames", "12", "--record", "out.gif"]) == 0
    with Image.open("out.gif") as image:
        assert (image.n_frames, image.info["duration"]) == (4, 50)


def test_a_table_opens_and_comes_apart(capsys):
    Path("few.csv").write_text("x,y,r\n1e6,0,2\n1000001,0,2\n1000001,1,1\n5,5,0\n")
    for options, overlaps in ([], 3), (["--demo"], 0):
        assert main(["play", "few.csv", "--frames", "40", *options]) == 0
        assert f"3 circles    overlaps: {overlaps}" in capsys.readouterr().out


def test_a_table_needs_no_radii_if_one_is_given(capsys):
    Path("bare.csv").write_text("x,y\n0,0\n1,0\n")
    assert main(["play", "bare.csv", "--frames", "1"]) == 2
    assert "--size" not in capsys.readouterr().err
    assert main(["play", "bare.csv", "--frames", "1", "--radius", "1"]) == 0
    assert "overlaps: 1" in capsys.readouterr().out


def test_a_circle_far_outside_the_window_is_drawn():
    assert main(["play", "shove", "--radius", "1e12", "--frames", "2"]) == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("pti", "neither a file nor a scene"),
        ("--count 0", "--count must be above 0"),
        ("--count 9999999", "--count must be at most"),
        ("--radius nan", "--radius must be above 0"),
        ("--seed -1", "--seed must not be negative"),
        ("--record out.mp4", "--record must end in .gif"),
        ("--screenshot nowhere/out.png", "its folder does not exist"),
        ("gas --radius 900", "to fit in"),
    ],
)
def test_bad_options_get_one_line(arguments, message, capsys):
    assert main(["play", *arguments.split()]) == 2
    assert message in capsys.readouterr().err


def test_the_example_game_plays(monkeypatch):
    events = [[pygame.Event(pygame.MOUSEMOTION, pos=(400, 300))], *[[]] * 20]
    events += [[pygame.Event(pygame.MOUSEBUTTONDOWN)], [pygame.Event(pygame.QUIT)]]
    monkeypatch.setattr(pygame.event, "get", iter(events).__next__)
    game = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "game_loop.py"))
    assert len(game["world"]) > 20 and game["player"] in game["world"]


def test_the_window_can_be_closed_while_it_gets_ready(monkeypatch):
    compiled = threading.Event()
    monkeypatch.setattr(window, "_rehearse", compiled.wait)
    app, screen = App("pair", Settings()), window.open_window()
    pygame.event.post(pygame.Event(pygame.QUIT))
    try:
        window._get_ready(app, screen)
    finally:
        compiled.set()
    assert not app.running
