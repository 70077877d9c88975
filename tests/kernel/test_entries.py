"""The first call of an entry point compiles them all, and nothing compiles after that."""

import ast
import importlib
import pickle
from pathlib import Path

import numpy as np
import pytest

import rummikub_env as rk
from rummikub_env.kernel import advance, jit

KERNEL = Path(jit.__file__).parent


def declared_entries():
    for file in KERNEL.rglob("*.py"):
        module = ".".join(file.relative_to(KERNEL.parents[1]).with_suffix("").parts)
        for node in ast.parse(file.read_text(encoding="utf-8")).body:
            if "entry" in map(ast.unparse, getattr(node, "decorator_list", ())):
                yield getattr(importlib.import_module(module), node.name).__wrapped__


def test_one_call_makes_every_entry_ready():
    rk.BatchEnv(1)
    assert set(declared_entries()) == set(jit._DISPATCHERS) and len(jit._DISPATCHERS) > 20


def test_an_entry_outside_the_kernel_is_refused():
    with pytest.raises(ValueError, match="not in a module of the kernel"):
        jit.entry(declared_entries)


def test_an_array_must_say_what_it_holds():
    with pytest.raises(TypeError, match=r"arrays\.py"):
        jit._type_of(jit.Array)


@pytest.mark.parametrize("actions", [np.zeros(4, np.int32), np.zeros(8, np.int64)[::2]])
def test_other_types_are_refused_and_not_compiled(actions):
    with pytest.raises(TypeError, match="No matching definition"):
        advance.all_below(actions, 1)


def test_what_users_pass_is_made_to_fit():
    batch = pickle.loads(pickle.dumps(rk.BatchEnv(4)))
    step = batch.reset()
    seen = np.asfortranarray(step.observation)
    seen.flags.writeable = False
    assert np.array_equal(rk.Analyst().action_masks(seen), step.action_mask)
    states = batch.get_states()
    loose = np.lib.format.descr_to_dtype(states.dtype.descr)  # as `np.load` gives it
    assert not loose.isalignedstruct
    batch.set_states(states.view(loose)[::-1])
    batch.step(step.action_mask.argmax(axis=1).astype(np.uint8)[::-1])
