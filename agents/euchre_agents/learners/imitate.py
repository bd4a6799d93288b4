"""Imitation: the network learns to give another player's probabilities.

With a `teacher`, the network plays its own hands and the teacher labels them, as in DAgger (Ross
and others, 2011), so it also learns what to do after its own mistakes. With a `dataset`, this is
behaviour cloning.
"""

import torch

from euchre_agents import Run, read_examples
from euchre_agents.learners import Count, Positive, Share
from euchre_env import EuchreError

_DECISIONS_A_HAND = 16  # roughly, so that an update is of one size with either source


class Imitate:
    """`reverse` is the share of the loss that is the KL divergence taken the other way round.

    That part charges the network for each move by how much the teacher dislikes it.
    """

    not_kept = ("examples",)  # a resume reads the dataset again, and checks that it is unchanged

    def __init__(
        self,
        run: Run,
        teacher: str | None = None,
        dataset: str | None = None,
        hands: Count = 1024,  # in an update
        minibatches: Count = 16,
        learning_rate: Positive = 3e-3,
        reverse: Share = 0.0,
    ) -> None:
        if {type(teacher), type(dataset)} != {str, type(None)}:
            raise EuchreError(
                "imitate needs the name of either a teacher or a dataset in algorithm.arguments, "
                "such as {teacher: champion} or {dataset: games.npz}."
            )
        self.run, self.teacher, self.hands, self.minibatches = run, teacher, hands, minibatches
        self.learning_rate, self.reverse = learning_rate, reverse
        self.examples = None if dataset is None else read_examples(run, dataset)
        if teacher is not None:
            run.bot(teacher)  # so that a wrong name is refused before the run has a folder
        self.network = run.make_network()
        self.optimizer = torch.optim.AdamW(self.network.parameters(), betas=(0.9, 0.99))

    def update(self) -> dict[str, torch.Tensor]:
        self.optimizer.param_groups[0]["lr"] = self.learning_rate * (1 - self.run.progress)
        if self.examples:
            inputs, targets = self.examples
            rows = torch.randint(len(inputs), [_DECISIONS_A_HAND * self.hands])
            self.run.count(len(rows))
        else:
            inputs = self.run.play(self.network, self.hands).inputs
            targets, rows = self.run.ask(str(self.teacher), inputs), torch.randperm(len(inputs))

        metrics = []
        for some in rows.chunk(self.minibatches):
            part, wanted = inputs[some], targets[some]
            log_probs = self.network(part).masked_fill(~part.masks, -1e9).log_softmax(1)
            log_ratios = wanted.clamp(min=1e-12).log() - log_probs
            weights = (1 - self.reverse) * wanted - self.reverse * log_probs.exp()
            loss = (weights * log_ratios).sum(1).mean()
            self.optimizer.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
            self.optimizer.step()
            agreement = (log_probs.argmax(1) == wanted.argmax(1)).float().mean()
            metrics.append(torch.stack([loss.detach(), agreement]))
        loss, agreement = torch.stack(metrics).mean(0)
        return {"loss/imitation": loss, "imitate/agreement": agreement}


ALGORITHM = Imitate
