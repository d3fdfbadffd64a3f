"""The `codex` and `claude` programs as reviewers: one run of the program is one call."""

import json
import os
import shutil
from abc import ABC, abstractmethod
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from nuke_tui.agents.loop import AgentError
from nuke_tui.agents.replies import Reply, json_value
from nuke_tui.domain.text import one_line
from nuke_tui.repo.processes import run_process

Json = dict[str, Any]
_REDIRECTED = 'exec "$@" <"$0/prompt" >"$0/output"'


class Program(ABC):
    name: str
    package: str
    variables: tuple[str, ...]
    """How the names of its own variables begin."""

    @property
    def path(self) -> str | None:
        found = shutil.which(self.name)
        return found and os.path.abspath(found)  # noqa: PTH100 (a link to it must stay a link)

    @abstractmethod
    def arguments(self, schema: str, scratch: Path) -> list[str]: ...

    @abstractmethod
    def reply(self, output: str, scratch: Path) -> Reply:
        """Raises `AgentError` unless the program says that it finished."""

    async def ask(self, prompt: str, schema: Json, folder: Path, env: dict[str, str], timeout: float) -> Reply:
        """`folder` is all that it may read."""
        with TemporaryDirectory(prefix="nuke-") as name:
            scratch, text = Path(name), json.dumps(_strict(schema))
            (scratch / "schema.json").write_text(text)
            (scratch / "prompt").write_text(prompt, encoding="utf-8", errors="replace")
            command = ["/bin/sh", "-c", _REDIRECTED, name, self.path or self.name, *self.arguments(text, scratch)]
            ran = await run_process(command, folder, env, timeout)
            output = (scratch / "output").read_text(encoding="utf-8", errors="replace")
            try:
                reply = self.reply(output, scratch)
                if ran.code == 0:
                    return reply.model_copy(update={"seconds": ran.seconds})
                cause = ""
            except AgentError as error:
                cause = str(error)
        cause = cause or one_line((ran.output.strip() or output)[-300:]) or "it printed nothing"
        raise AgentError(f"{self.name} failed{f' (exit {ran.code})' if ran.code else ''}: {cause}")


class Codex(Program):
    name, package, variables = "codex", "@openai/codex", ("CODEX_", "OPENAI_")

    def arguments(self, schema: str, scratch: Path) -> list[str]:
        # Its sandbox starts each command through its own executable, which npm keeps in a package beside the launcher.
        real = Path(self.path or self.name).resolve()
        itself = json.dumps(str(next((folder for folder in real.parents if folder.name == "@openai"), real)))
        # `--sandbox read-only` would let its commands read the whole disk, and so the files that are not masked.
        settings = [
            'default_permissions="review"',
            f'permissions.review.filesystem={{":minimal"="read",{itself}="read",":workspace_roots"={{"."="read"}}}}',
            'web_search="disabled"',
            "features.apps=false",
            "features.plugins=false",
            "features.hooks=false",
            "analytics.enabled=false",
            "check_for_update_on_startup=false",
        ]
        # Its own configuration is ignored, so an endpoint has to be passed on.
        if base := os.environ.get("OPENAI_BASE_URL"):
            settings.append(f"openai_base_url={json.dumps(base)}")
        flags = ["--ephemeral", "--ignore-user-config", "--ignore-rules", "--skip-git-repo-check", "--json"]
        files = ["--output-schema", str(scratch / "schema.json"), "-o", str(scratch / "review.json")]
        return ["exec", *flags, *(part for setting in settings for part in ("-c", setting)), *files, "-"]

    def reply(self, output: str, scratch: Path) -> Reply:
        events = {event.get("type"): event for line in output.split("\n") if (event := _object(line))}
        review = scratch / "review.json"
        if "turn.failed" in events or not review.is_file():
            failure = events.get("turn.failed", {}).get("error") or events.get("error", {})
            raise AgentError(one_line(str(failure.get("message", "")), 300))
        usage = events.get("turn.completed", {}).get("usage") or {}
        return Reply(
            message={"role": "assistant", "content": review.read_text(encoding="utf-8", errors="replace")},
            input_tokens=usage.get("input_tokens", 0),
            cached_tokens=usage.get("cached_input_tokens", 0),
            output_tokens=usage.get("output_tokens", 0),
        )


class Claude(Program):
    name, package, variables = "claude", "@anthropic-ai/claude-code", ("CLAUDE_", "ANTHROPIC_", "AWS_", "GOOGLE_")

    def arguments(self, schema: str, scratch: Path) -> list[str]:
        confined = ["--permission-mode", "dontAsk", "--safe-mode", "--no-session-persistence"]
        return ["-p", "--output-format", "json", "--json-schema", schema, "--tools", "Read,Grep,Glob", *confined]

    def reply(self, output: str, scratch: Path) -> Reply:
        result = _object(output)
        if not result or result.get("is_error") or result.get("subtype", "success") != "success":
            raise AgentError(one_line(str(result.get("result") or result.get("subtype") or ""), 300))
        usage, review = result.get("usage") or {}, result.get("structured_output")
        cached, written = usage.get("cache_read_input_tokens", 0), usage.get("cache_creation_input_tokens", 0)
        return Reply(
            message={"role": "assistant", "content": json.dumps(review) if review else str(result.get("result") or "")},
            input_tokens=usage.get("input_tokens", 0) + cached + written,
            cached_tokens=cached,
            output_tokens=usage.get("output_tokens", 0),
        )


PROGRAMS: dict[str, Program] = {program.name: program for program in (Codex(), Claude())}


def _object(text: str) -> Json:
    value = json_value(text.strip())
    return value if isinstance(value, dict) else {}


def _strict(schema: Json) -> Json:
    """OpenAI takes a schema only if every object is closed and requires all of its fields."""
    if "items" in schema:
        return schema | {"items": _strict(schema["items"])}
    if "properties" not in schema:
        return schema
    fields = {name: _strict(part) for name, part in schema["properties"].items() if name != "more"}
    return schema | {"properties": fields, "required": list(fields), "additionalProperties": False}
