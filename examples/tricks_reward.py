"""A reward of your own: the points, and a little for each trick.

python train.py --config sprint --set reward=examples/tricks_reward.py:points_and_tricks
"""


def points_and_tricks(hands, weight=0.1):
    """Team 0's reward for each finished hand. Team 1 gets its negative."""
    points = hands.points[:, 0] - hands.points[:, 1]
    tricks = hands.tricks[:, 0] - hands.tricks[:, 1]
    return points + weight * tricks
