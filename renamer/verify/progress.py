"""A progress bar on stderr, for one stage at a time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def stage(title: str, total: int | None, shown: bool) -> Iterator[Callable[[], None]]:
    """Gives the function to call for each finished item. With no total, the bar only shows activity."""
    if not shown or total == 0:
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    counter = [MofNCompleteColumn()] if total else []
    columns = (BarColumn(), *counter, TimeElapsedColumn())
    console = Console(stderr=True)
    with Progress(title, *columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(title, total=total)
        yield lambda: bar.advance(task)
