# sb3-contrib's MaskablePPO, on the observation.
algorithm: maskable.py:Maskable
network: {module: maskable.py:actor}
total_steps: 3e6
