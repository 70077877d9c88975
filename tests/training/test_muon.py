import copy

import torch

from agents.training.muon import Muon


def stepped(make, steps=3):
    torch.manual_seed(0)
    network = torch.nn.Sequential(
        torch.nn.Linear(16, 32),
        torch.nn.Linear(32, 16),
        torch.nn.Linear(16, 32),
        torch.nn.Linear(32, 2),
    )
    before, optimiser = copy.deepcopy(network), make(network)
    for group in optimiser.param_groups:
        group["lr"] = 0.01
    for _ in range(steps):
        for weights in network.parameters():
            weights.grad = torch.randn_like(weights)
        optimiser.step()
    pairs = zip(network.parameters(), before.parameters(), strict=True)
    return [(new - old).detach() for new, old in pairs]


def test_hidden_matrices_move_as_under_torchs_muon_and_the_rest_as_under_adam():
    def reference(network):
        matrices = [layer.weight for layer in network[:3]]
        return torch.optim.Muon(matrices, weight_decay=0, adjust_lr_fn="match_rms_adamw")

    ours = stepped(lambda network: Muon(network.parameters()))
    muon = stepped(reference)
    adam = stepped(lambda network: torch.optim.Adam(network.parameters(), betas=(0.9, 0.99)))
    for place, moved in enumerate(ours):
        if place in (0, 2, 4):  # Torch's own orthogonalises in bfloat16.
            assert (moved - muon[place]).norm() < 0.05 * moved.norm()
        else:
            torch.testing.assert_close(moved, adam[place])
