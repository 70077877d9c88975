"""What the page can ask for."""

from typing import Literal

from pydantic import BaseModel, NonNegativeInt

from agents.apps.web.draft import Place
from agents.apps.web.menu import Choices

DraftStep = Literal["move", "joker", "undo", "reset", "sort", "arrange", "follow"]
GameStep = Literal["draw", "take", "trump", "play", "discard"]


class Command(BaseModel, strict=True, extra="forbid"):
    """One thing to `do`. It is refused unless `moment` is still that of the `WebVisit`."""

    do: DraftStep | GameStep | Literal["advise", "deal", "start", "rematch"]
    moment: int
    tiles: list[NonNegativeInt] = []
    to: Place = "table"
    near: NonNegativeInt | None = None
    after: bool = True
    adviser: str = ""
    choices: Choices | None = None
