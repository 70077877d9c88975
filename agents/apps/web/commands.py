"""What a page may ask for."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from agents.apps.web.draft import Place

TileId = Annotated[int, Field(ge=0)]
DraftStep = Literal["move", "joker", "undo", "reset", "sort", "arrange", "follow"]
GameStep = Literal["draw", "take", "trump", "play", "discard"]


class Command(BaseModel):
    """One thing to `do`. It is refused unless `moment` is still that of the `WebGame`."""

    model_config = ConfigDict(strict=True, extra="forbid")

    do: DraftStep | GameStep | Literal["advise", "deal"]
    moment: int
    tiles: list[TileId] = []
    to: Place = "table"
    near: TileId | None = None
    after: bool = True
    adviser: str = ""
