"""Local moves, which mend the borders that the splits drew."""

from collections.abc import Mapping

from algorithms.spectral.group import those_on
from netsim import Id
from netsim.parts import Stamped, Tree, exchange

_WILLING = 180
"""Of 256: the chance to make a move in a given round, lest two neighbours swap for ever."""
_LARGE = 0.15
"""The resolution counts only up to this share, or a large group would drive out its own members."""


class Label(Stamped, frozen=True):
    label: int
    share: float
    """The group's share of its component's contact, as far as the sender knows."""


class Stay(Stamped, frozen=True):
    moves: int


async def move(
    component: Tree, label: int, share: float, rounds: int, resolution: float
) -> tuple[Id, ...]:
    """All phones of a component start together. Returns the neighbours in this one's new group.

    A phone speaks only when it moves, so a closing count shows whether it missed anything.
    """
    phone, neighbors = component.actor, component.neighbors
    weights = phone.weights
    heard = await exchange(phone, Label(phone.round, label, share), neighbors)
    labels = {other: heard[other].label for other in neighbors}
    shares = {message.label: message.share for message in heard.values()} | {label: share}
    end, made, seen = phone.round + rounds, 0, 0
    while phone.round < end:
        best = _best_label(label, labels, weights, shares, resolution)
        if best != label and component.random(f"move {phone.round}", 1)[0] < _WILLING:
            label, made = best, made + 1
            phone.broadcast(Label(phone.round, label, shares[label]))
        inbox = await phone.receive(Label, timeout=end - phone.round if best == label else 1)
        senders = inbox.senders
        seen += len(set(senders))
        for sender, message in zip(senders, inbox.payloads, strict=True):
            if message.stamp != phone.round - 1:
                phone.fail(f"the Label from {sender!r} is stale")
            labels[sender] = message.label
            shares[message.label] = max(message.share, shares.get(message.label, 0))
        # A group that kept its first share while it grew could draw in a whole dense network.
        for message in inbox.payloads:
            shares[message.label] += 1 / component.size
    counts = await exchange(phone, Stay(phone.round, made), neighbors)
    if sum([stay.moves for stay in counts.values()]) != seen:
        phone.fail("a neighbour's Label is missing")
    return those_on(label, labels)


def _best_label(
    own: int,
    labels: Mapping[Id, int],
    weights: Mapping[Id, float],
    shares: Mapping[int, float],
    resolution: float,
) -> int:
    """The largest gain in modularity among groups to which the phone has no less contact.

    A phone sees only some of the moves, so the shares are too rough to decide by the gain alone.
    """
    contact = {own: 0.0}
    for other, label in labels.items():
        contact[label] = contact.get(label, 0.0) + weights[other]
    here, degree = contact[own], sum(contact.values())

    def gain(label: int) -> float:
        share = shares[label]
        return contact[label] - degree * (share + (resolution - 1) * min(share, _LARGE))

    # Of equal gains the first wins, which is the phone's own group's.
    options = [label for label, weight in contact.items() if weight and weight >= here]
    return max(options, key=gain, default=own)
