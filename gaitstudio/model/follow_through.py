"""How much the body answers the path, over and above its cycle."""

from dataclasses import dataclass, fields

MAX_AMOUNT = 2.0


@dataclass(frozen=True)
class FollowThrough:
    """Each amount is 0 for none and 1 for what is seen in life. Up to MAX_AMOUNT exaggerates it."""

    weight: float = 0.0  # it balances over its feet, and leans into turns, changes of speed and climbs
    head_lead: float = 0.0  # the head turns first, then the chest
    spine_bend: float = 0.0  # a long body curves along the path, with its neck and tail
    loose_parts: float = 0.0  # tails, ears and necks lag and settle
    slope: float = 0.0  # a body on more than two legs pitches with the ground

    @classmethod
    def all_at(cls, amount: float) -> "FollowThrough":
        return cls(*[amount] * len(fields(cls)))


AMOUNTS = tuple(each.name for each in fields(FollowThrough))
OTHER_NAMES = {"lean": "weight"}  # that commands and scripts may give
FULL_FOLLOW_THROUGH = FollowThrough.all_at(1.0)
