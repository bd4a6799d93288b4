"""An algorithm of your own: REINFORCE, the simplest policy gradient.

python train.py --config examples/reinforce.yaml
"""

import torch


class Reinforce:
    def __init__(self, run, learning_rate=1e-3):
        self.run = run
        self.network = run.make_network()  # the policy: measured, saved, and played as a bot
        self.optimizer = torch.optim.Adam(self.network.parameters(), learning_rate)

    def update(self):
        batch = self.run.play(self.network, hands=512)
        logits = self.network(batch.inputs).masked_fill(~batch.masks, -1e9)
        chosen = logits.log_softmax(1).gather(1, batch.actions[:, None])[:, 0]
        loss = -(chosen * batch.rewards).mean()
        self.optimizer.zero_grad()
        loss.backward()
        self.optimizer.step()
        return {"loss/policy": loss.item()}
