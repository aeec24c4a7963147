"""`World`: circles that move and collide. `stepper.py` lists the stages of a step."""
