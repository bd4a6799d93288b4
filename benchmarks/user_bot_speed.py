"""Users' bots in the arena: its own cost for a move, and the gain from workers.

With `--against PYTHON`, the cost for a Python bot is also measured under that interpreter, such as
an earlier release's, and the two take turns.
"""

import argparse
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from euchre_agents import evaluate, load_bot
from euchre_agents.arena.match import play_match

# Answers at once, and at the end writes down its moves and its own processor time.
PROGRAM = """
import json, sys, time
moves, began = 0, time.process_time()
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print('{"name": "first"}', flush=True)
    elif message["type"] == "act":
        moves += 1
        print(json.dumps({"action": message["view"]["legal_actions"][0]}), flush=True)
open(sys.argv[1], "w").write(f"{moves} {time.process_time() - began}")
"""

# Answers at once. Now and then it writes down the processor time of its process.
QUICK_BOT = """
import time
class Quick:
    moves, every = 0, 8192
    def act(self, view):
        if self.moves % self.every == 0:
            with open("marks", "a") as marks:
                print(time.process_time(), file=marks)
        self.moves += 1
        return view.legal_actions()[0]
"""

# Prints the processor seconds a move of that bot, less its own: in the bot's process, over the
# median stretch between two marks, and in a worker's parent, over the whole match.
MEASURE = """
import statistics, sys, time, timeit
from euchre_agents import evaluate
from euchre_env import Game
from quick import Quick
opponent, games, workers, clock = sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), []
evaluate("quick.py:Quick", opponent, games=games, workers=workers,
         progress=lambda *_: clock.append(time.process_time()))
marks = [float(line) for line in open("marks")]
stretch = statistics.median(b - a for a, b in zip(marks, marks[1:]))
parent = (clock[-1] - clock[0]) / (len(marks) - 0.5) if workers else 0
game, views, bot = Game(seed=0), [], Quick()
while not game.is_over:
    views.append(game.view(game.to_act))
    game.apply(views[-1].legal_actions()[-1])
own = min(timeit.repeat(lambda: [*map(bot.act, views)], number=1, repeat=9)) / len(views)
print((stretch + parent) / bot.every - own)
"""

SLOW_BOT = """
import time
class Slow:
    def act(self, view):
        until = time.thread_time() + 0.01
        while time.thread_time() < until:
            pass
        return view.legal_actions()[-1]
"""


def cost_of_a_python_move(folder: Path, games: int, pythons: list[str], repeats: int) -> None:
    (folder / "quick.py").write_text(QUICK_BOT)

    def measure(python: str, opponent: str, workers: int) -> float:
        (folder / "marks").unlink(missing_ok=True)
        command = [python, "-c", MEASURE, opponent, str(games), str(workers)]
        return 1e6 * float(subprocess.check_output(command, cwd=folder))

    print("The arena's processor time for a Python bot's move, in microseconds")
    for label, opponent in (("itself", "quick.py:Quick"), ("rules, included", "rules")):
        for workers, place in enumerate(("in this process", "in a worker")):
            turns = [[measure(each, opponent, workers) for each in pythons] for _ in range(repeats)]
            ours, *others = map(statistics.median, zip(*turns, strict=True))
            versus = "".join(f"  other {other:5.1f}  {ours / other:.2f}x" for other in others)
            print(f"  against {label:<16} {place:<16}{ours:5.1f}{versus}")


def cost_of_a_move(folder: Path, games: int) -> None:
    (folder / "first.py").write_text(PROGRAM)
    words = [sys.executable, str(folder / "first.py"), str(folder / "totals")]
    bot, rules = load_bot("exec:" + shlex.join(words)), load_bot("rules")
    play_match(bot, rules, 2)  # loads the kernels
    bot.close()
    bot.program.start()
    clock, processor = time.perf_counter(), time.process_time()
    play_match(bot, rules, games)
    clock, processor = time.perf_counter() - clock, time.process_time() - processor
    bot.close()
    moves, its_own = map(float, (folder / "totals").read_text().split())
    print(f"{moves:,.0f} moves of an exec: bot against rules, in milliseconds a move")
    print(f"  the arena's processor time          {1000 * processor / moves:.3f}")
    print(f"  the clock, less the bot's own time  {1000 * (clock - its_own) / moves:.3f}")


def gain_from_workers(folder: Path, games: int) -> None:
    (folder / "slow.py").write_text(SLOW_BOT)
    seconds, results = [], []
    for workers in (1, 2):
        began = time.perf_counter()
        results.append(evaluate(f"{folder}/slow.py:Slow", "rules", games=games, workers=workers))
        seconds.append(time.perf_counter() - began)
    if results[0] != results[1]:
        sys.exit("Two workers played other games than one.")
    print(f"{games} games of a Python bot that takes 10 ms a move, start-up included")
    print(f"  one worker   {seconds[0]:5.1f} s")
    print(f"  two workers  {seconds[1]:5.1f} s  {seconds[0] / seconds[1]:.2f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a rough run")
    parser.add_argument("--against", metavar="PYTHON", help="another installation's interpreter")
    options = parser.parse_args()
    quick, pythons = options.quick, [sys.executable, *filter(None, [options.against])]
    with tempfile.TemporaryDirectory() as folder:
        cost_of_a_python_move(Path(folder), 200 if quick else 800, pythons, 1 if quick else 5)
        cost_of_a_move(Path(folder), 10 if quick else 200)
        if not quick:
            gain_from_workers(Path(folder), 60)


if __name__ == "__main__":
    main()
