"""A whole game: enemies chase the mouse, and a click blasts those nearby. Needs pip install "jostle[play]"."""

import numpy as np
import pygame

import jostle

WIDTH, HEIGHT, SPEED = 960, 540, 90  # pixels, and pixels a second

pygame.init()
screen, clock, rng = pygame.display.set_mode((WIDTH, HEIGHT)), pygame.time.Clock(), np.random.default_rng()
world = jostle.World(within=jostle.Box(0, 0, WIDTH, HEIGHT))
player = world.add((WIDTH / 2, HEIGHT / 2), 16)
world.add(rng.uniform(0, (WIDTH, HEIGHT), (8, 2)), 30, pinned=True)  # rocks
hits, running = 0, True

while running:
    for event in pygame.event.get():
        if event.type == pygame.QUIT:
            running = False
        elif event.type == pygame.MOUSEMOTION:
            world.drag(player, event.pos)
        elif event.type == pygame.MOUSEBUTTONDOWN:
            nearby = world.near(world[player].position, 120)
            world.remove([id for id in nearby if id != player and not world[id].pinned])

    if len(world) < 500:
        world.add((rng.choice([0, WIDTH]), rng.uniform(0, HEIGHT)), rng.uniform(5, 10))
    towards = world[player].position - world.xy
    world.velocity = SPEED * towards / np.maximum(np.hypot(*towards.T), 1)[:, None]
    world.step(np.clip(clock.tick(60) / 1000, 0.001, 0.05))  # a stall must not become one huge step
    hits += np.count_nonzero(world.contacts.began == player)

    screen.fill("black")
    for id, xy, r, pinned in zip(world.ids, world.xy, world.r, world.pinned, strict=True):
        pygame.draw.circle(screen, "white" if id == player else "gray40" if pinned else "aqua", xy, r)
    pygame.display.set_caption(f"{hits} hits")
    pygame.display.flip()

pygame.quit()
