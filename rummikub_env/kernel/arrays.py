"""The arrays that entry points take: the type of an item, and the number of axes if it is not one.

Each must be writable and C-contiguous. A single record travels as an array of one.
"""

from typing import Annotated, TypeAlias

from .facts.records import Facts
from .jit import Array, Byte
from .moves.arrange import Table
from .plays import Workspace
from .score import Report
from .state import Settings, State

Ints: TypeAlias = Annotated[Array, int]
Flags: TypeAlias = Annotated[Array, bool]
Bytes: TypeAlias = Annotated[Array, Byte]
ByteRows: TypeAlias = Annotated[Array, Byte, 2]
ByteRowSets: TypeAlias = Annotated[Array, Byte, 3]
FloatRows: TypeAlias = Annotated[Array, float, 2]

FactRows: TypeAlias = Annotated[Array, Facts]
Games: TypeAlias = Annotated[Array, State]
Reports: TypeAlias = Annotated[Array, Report]
RuleSets: TypeAlias = Annotated[Array, Settings]
Tables: TypeAlias = Annotated[Array, Table]
Workspaces: TypeAlias = Annotated[Array, Workspace]
