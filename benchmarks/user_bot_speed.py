"""Users' bots in the arena: its cost for a move of an `exec:` bot, and the gain from workers."""

import argparse
import shlex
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

SLOW_BOT = """
import time
class Slow:
    def act(self, view):
        until = time.thread_time() + 0.01
        while time.thread_time() < until:
            pass
        return view.legal_actions()[-1]
"""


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
    parser.add_argument("--quick", action="store_true", help="a rough run, without workers")
    quick = parser.parse_args().quick
    with tempfile.TemporaryDirectory() as folder:
        cost_of_a_move(Path(folder), 10 if quick else 200)
        if not quick:
            gain_from_workers(Path(folder), 60)


if __name__ == "__main__":
    main()
