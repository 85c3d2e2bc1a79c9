"""An answer rendered in a terminal as it streams.

A finished block is printed once, for good. Only the block being written is drawn again, and
never taller than the window, so the scrollback holds each line once.
"""

from itertools import dropwhile

from rich.console import RenderableType
from rich.live import Live
from rich.markdown import Markdown
from rich.segment import Segment, SegmentLines
from rich.spinner import Spinner
from rich.style import Style
from rich.text import Text

from footnote.base.markdown import replace_markers
from footnote.base.printable import printable
from footnote.cli import output, terminal
from footnote.cli.session import Session
from footnote.cli.views import PASSAGE_LINES, PASSAGES_SHOWN, View, body, remark
from footnote.engine import Answer, Event, Reference

Lines = list[list[Segment]]

READING_WIDTH = 100
REFERENCE_LINES = 8
LISTED = 6


class LiveView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._console = terminal.make_console()
        self._references: dict[int, Reference] = {}
        # How much of the Markdown is printed for good, and what follows that.
        self._printed, self._tail = 0, ""
        self._needs_gap = False
        self._spinner = Spinner("dots", Text("Searching", "dim"), style="cyan")
        self._live = Live(
            console=self._console, get_renderable=self._draw, transient=True, refresh_per_second=15
        )

    def question(self, answer: Answer) -> None:
        self._console.print(Text(printable(answer.question), "bold"))
        self._console.print(Text(printable(self._asked(answer)), "dim"))
        self._needs_gap = True

    def start(self) -> None:
        self._live.start()

    def take(self, event: Event) -> None:
        if event.kind == "passages":
            # There is something to read while the SDK loads and Claude thinks.
            passages = event.passages or ()
            rows = [f"  {self._session.label(p)}  {p.symbol or ''}" for p in passages[:LISTED]]
            said = [f"Claude is reading {output.count(len(passages), 'passage')}", *rows]
            self._spinner.update(text=Text(printable("\n".join(said)), "dim"))
        elif event.kind == "waiting":
            self._spinner.update(text=Text(event.text or "", "dim"))
        elif event.reference:
            self._references[event.reference.number] = event.reference
        elif event.step:
            after_text = bool(self._tail)
            self._print(len(self._tail))
            step = f"› {event.step.summary}" + " (failed)" * event.step.failed
            self._console.print("\n" * after_text + step, style="dim")
            self._spinner.update(text=Text("Claude is looking further", "dim"))
            self._needs_gap = True
        elif event.text:
            self._tail += event.text
            if "\n" in event.text:
                self._print(_last_block_start(self._tail))

    def close(self) -> None:
        self._live.stop()

    def finish(self, answer: Answer) -> None:
        self._references = {reference.number: reference for reference in answer.references}
        self._tail = body(answer)[self._printed :]
        self._print(len(self._tail))
        lines = REFERENCE_LINES if answer.model else PASSAGE_LINES
        for reference in answer.references:
            number, label = reference.number, self._session.label(reference)
            if answer.model or number <= PASSAGES_SHOWN + 1:
                self._console.print()
            heading = terminal.heading(label, reference, remark(answer, reference))
            self._console.print(Text(f"[{number}]", "blue"), heading, soft_wrap=True)
            if answer.model or number <= PASSAGES_SHOWN:
                self._console.print(terminal.code(reference, lines))
        if answer.model:
            self._console.print(f"\n{printable(answer.cost_label)}", style="dim")

    def _print(self, length: int) -> None:
        finished, self._tail = self._tail[:length], self._tail[length:]
        self._printed += length
        if finished.strip():
            lines, self._needs_gap = self._render(finished), True
            self._live.update(self._draw(), refresh=self._live.is_started)
            self._console.print(SegmentLines(lines, new_lines=True), end="")

    def _draw(self) -> RenderableType:
        if not (tail := self._tail).strip():
            return self._spinner
        return SegmentLines(self._render(tail)[-max(1, self._console.height - 2) :], new_lines=True)

    def _render(self, markdown: str) -> Lines:
        # The parser refuses `file:` links, so a marker links to its number until it is rendered.
        linked = replace_markers(markdown, lambda number: f"[\\[{number}\\]]({number})")
        options = self._console.options.update_width(min(self._console.width, READING_WIDTH))
        page = Markdown(linked, code_theme=terminal.CODE_THEME)
        lines = self._console.render_lines(page, options, pad=False)
        lines = [_trimmed([self._relink(segment) for segment in line]) for line in lines]
        lines = list(dropwhile(lambda line: not line, lines))
        while lines and not lines[-1]:
            lines.pop()
        return [[]] * self._needs_gap + lines

    def _relink(self, segment: Segment) -> Segment:
        if not (target := segment.style and segment.style.link):
            return segment
        reference = self._references.get(int(target)) if target.isdecimal() else None
        link = terminal.link(reference) if reference else None
        return Segment(segment.text, Style(color="blue") + link)


def _last_block_start(markdown: str) -> int:
    starts = [token.map[0] for token in Markdown(markdown).parsed if token.map and not token.level]
    return sum(len(line) + 1 for line in markdown.split("\n")[: max(starts, default=0)])


def _trimmed(line: list[Segment]) -> list[Segment]:
    """Padding would be copied with the text, and would wrap if the window were narrowed."""
    while line and not line[-1].text.strip():
        line.pop()
    return [*line[:-1], Segment(line[-1].text.rstrip(), line[-1].style)] if line else line
