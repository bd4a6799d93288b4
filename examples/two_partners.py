"""Partners with separate weights, so that neither can count on the other thinking alike.

python train.py --config examples/two_partners.yaml --run-dir runs/partners
euchre evaluate runs/partners@first,runs/partners@second rules
"""

import torch


class TwoPartners:
    def __init__(self, run, learning_rate=3e-3):
        self.run = run
        self.networks = {"first": run.make_network(), "second": run.make_network()}
        self.network = self.networks["first"]  # the curves show it beside a copy of itself
        weights = [each for network in self.networks.values() for each in network.parameters()]
        self.optimizer = torch.optim.Adam(weights, learning_rate)

    def update(self):
        first, second = self.networks.values()
        batch = self.run.play([first, first, second, second], hands=512)  # seats 0 and 2 are a team
        losses = {
            "loss/first": reinforce(first, batch[batch.seats < 2]),
            "loss/second": reinforce(second, batch[batch.seats >= 2]),
        }
        self.optimizer.zero_grad()
        sum(losses.values()).backward()
        self.optimizer.step()
        return losses


def reinforce(network, batch):
    logits = network(batch.inputs).masked_fill(~batch.masks, -1e9)
    chosen = logits.log_softmax(1).gather(1, batch.actions[:, None])[:, 0]
    return -(chosen * batch.rewards).mean()
