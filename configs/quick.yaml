total_steps: 3e7
