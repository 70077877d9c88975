"""That bounds are really checked. `.ci/check-bounds` runs this file, and it fails anywhere else."""

from typing import Annotated

import numba
import numpy as np
import pytest
from numba.core.compiler import Compiler

import rummikub_env as rk
from rummikub_env.kernel import advance, jit
from rummikub_env.kernel.jit import Byte, dtype_of, inlined, kernel, overlay
from rummikub_env.kernel.tiles import Tiles

LENGTH = 3
CONSTANTS = (1, 2, 3)


class Nested:
    numbers: Annotated[list[Byte], LENGTH]
    grid: Annotated[list[Annotated[list[int], LENGTH]], LENGTH]
    records: Annotated[list[Tiles], LENGTH]
    #: An index that goes unchecked lands here.
    padding: Annotated[list[int], 8]


NESTED = dtype_of(Nested)


@kernel
def read(record, row, index):
    return record.numbers[index]


@inlined
def write(record, row, index):
    record.numbers[index] = 1


@kernel
def outer_axis(record, row, index):
    return record.grid[index][0]


@kernel
def inner_axis(record, row, index):
    record.grid[0][index] += 1


@kernel
def field_of_item(record, row, index):
    return record.records[index].ones


@kernel
def copy_of_item(record, row, index):
    record.records[index] = record.records[0]


@kernel
def sliced_row(record, row, index):
    return row[:LENGTH][index]


@kernel
def overlaid_row(record, row, index):
    return overlay(row, NESTED).numbers[index]


@kernel
def constant(record, row, index):
    return CONSTANTS[index]


IN_RECORDS = (read, write, outer_axis, inner_axis, field_of_item, copy_of_item)


@pytest.mark.parametrize("access", [*IN_RECORDS, sliced_row, overlaid_row, constant])
def test_an_index_out_of_range_raises(access):
    @numba.njit(nogil=True, **jit._OPTIONS)
    def run(records, row, index):
        return access(records[0], row, index)

    arrays = np.zeros(1, NESTED), np.zeros(NESTED.itemsize, np.int8)
    run(*arrays, LENGTH - 1)
    with pytest.raises(IndexError):
        run(*arrays, LENGTH)


def test_a_cached_entry_point_is_checked():
    batch = rk.BatchEnv(2)
    batch.reset()
    with pytest.raises(IndexError):
        advance.first_illegal(batch.get_states(), np.full(2, advance.WAIT)[:1])


def test_the_pipeline_is_numbas_own():
    assert jit.PIPELINE is Compiler
