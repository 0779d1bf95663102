"""The leg stepper in the window: circles on the ground, the footfall chart, driving and the creature builder."""
