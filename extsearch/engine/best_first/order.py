"""The parameters that make one best-first loop into A*, a greedy search or a count."""

from typing import NamedTuple

from extsearch.jit import i64, inline
from extsearch.options import Method

H_BITS = 8  # a layer is f and then h, as one number
LAYER_BITS = 40
LAST_LAYER = (1 << LAYER_BITS) - 1
PRIORITIES = 4096
GREED = 8.0  # the weight of h in `--search any`


class Order(NamedTuple):
    """Layers order the open list. Within a visit to one key range, priorities do.

    The layers that differ only in their last `band_bits` make a band. The states that one visit
    sends to one band of one range stay together, filed under the best of their layers.
    """

    informed: bool = True  # evaluate states, and stop at goals
    unit_cost: int = -1  # what every move costs, or -1 for its own cost
    reopen: bool = True  # expand a state again when it is reached more cheaply
    weight: float = 1.0
    band_bits: int = H_BITS
    greedy: bool = False  # f can fall along a path, so the priority is f and not h

    @classmethod
    def of(cls, method: Method) -> "Order":
        if method.count:
            return cls(informed=False, unit_cost=int(method.by_depth), reopen=False)
        if method.search == "any":
            weight = GREED if method.weight == 1 else float(method.weight)
            return cls(reopen=False, weight=weight, band_bits=H_BITS + 5, greedy=True)
        if method.weight > 1:
            return cls(weight=float(method.weight), greedy=True)
        return cls(weight=float(method.weight))

    def layer(self, g: int, h: int) -> int:
        return (g + int(self.weight * h)) << H_BITS | min(h, (1 << H_BITS) - 1)

    def end_of_band(self, layer: int) -> int:
        return layer | (1 << self.band_bits) - 1

    @property
    def layered(self) -> bool:
        """Whether each layer must be finished before the next begins."""
        return self.reopen or not self.informed


layer_of = inline(Order.layer)


@inline
def priority_of(order: Order, g: int, h: int) -> int:
    return min(g + i64(order.weight * h) if order.greedy else h, PRIORITIES - 1)
