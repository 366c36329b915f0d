import struct

import numpy as np

from ratings.engine.rater import Change
from ratings.engine.state import STATE_FIELDS, State
from ratings.ledger.snapshots import NOBODY, STATE, Snapshot, pack_state


def test_a_state_is_packed_as_released_checkpoints_hold_it():
    values = (1500.1, 80.2, 0.06, 31, 1600.3, 1300.0, 12345)
    packed = pack_state(7, State(*values))
    assert packed == struct.pack("<qdddidfq", 7, *values)
    assert Snapshot(np.frombuffer(packed, STATE), NOBODY, 0).state_of(7) == State(*values)


def test_a_change_begins_with_the_state():
    assert Change._fields[: len(STATE_FIELDS)] == tuple(STATE_FIELDS)
