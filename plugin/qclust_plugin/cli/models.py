"""The flags that name a sentence encoder or a language model."""

from typing import Any

import click

import qclust
from qclust_plugin.cli.flags import Command

MODEL_HELP = "A sentence encoder: english, multilingual, a name on the Hugging Face hub, or a folder."


def model_flag(command: Command) -> Command:
    return click.option("--model", metavar="NAME", help=MODEL_HELP)(command)


def namer_flags(command: Command) -> Command:
    """Hand the values to `chosen_namer`."""
    about_url = "Send phrases and typical texts to this OpenAI-compatible API for labels. Key: QCLUST_LLM_API_KEY."
    command = click.option("--llm-model", metavar="NAME", help="The language model at --llm-url.")(command)
    return click.option("--llm-url", metavar="URL", help=about_url)(command)


def chosen_namer(flags: dict[str, Any]) -> "qclust.ChatNamer | None":
    if flags["llm_model"] and not flags["llm_url"]:
        raise qclust.InputError("--llm-model needs --llm-url, such as http://localhost:11434/v1.")
    return qclust.ChatNamer(flags["llm_url"], flags["llm_model"]) if flags["llm_url"] else None
