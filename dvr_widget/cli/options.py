"""Options that several commands share."""

from collections.abc import Callable
from typing import Any

import click

from dvr_widget.lens.text import to_number
from dvr_widget.workspace import DEFAULT_FOLDER

Command = Callable[..., Any]

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
seq_option = click.option("--seq", type=int, help="The candidate's number, as dvr save gave it.")


def _length(context: click.Context, option: click.Parameter, text: str | None) -> float | None:
    length = None if text is None else to_number(text.strip())
    if text is not None and length is None:
        raise click.BadParameter(f"{text!r} is not a length; give a number of mm, such as 0.8.")
    return length


def design_options(required: bool = True) -> Callable[[Command], Command]:
    workspace = click.option("--workspace", default=DEFAULT_FOLDER, metavar="DIR", show_default=True)
    about = "The design's name." + ("" if required else " Default: the file's name.")
    design = click.option("--design", required=required, metavar="NAME", help=about)
    return lambda command: workspace(design(command))


def lens_options(command: Command) -> Command:
    limits = {
        "--min-air": "The narrowest air allowed, axis to rim. Default: 0.5.",
        "--min-glass": "The thinnest glass allowed, axis to rim. Default: 1.0.",
        "--max-air": "A ceiling on the centre of an air gap; inf for none.",
        "--max-glass": "A ceiling on the centre of glass; inf for none.",
    }
    options = [
        click.option("--config", type=int, help="Default: the configuration that the file was saved in."),
        *(click.option(name, metavar="MM", callback=_length, help=about) for name, about in limits.items()),
        click.option(
            "--glass",
            multiple=True,
            metavar="AGF",
            help="A glass catalogue of your own, or a folder of them.",
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command
