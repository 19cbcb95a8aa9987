"""A FastMCP server whose tools take and give what is hard to show faithfully.

It serves stdio, or with a port as its argument, HTTP on loopback.
"""

import asyncio
import base64
import io
import json
import os
import sys
import wave

import fastmcp
from fastmcp import Context, FastMCP
from fastmcp.server.dependencies import get_http_headers
from mcp_types import (
    AudioContent,
    BlobResourceContents,
    ElicitRequest,
    ElicitRequestFormParams,
    EmbeddedResource,
    InputRequiredResult,
)
from pydantic import BaseModel

server = FastMCP("odd")


class Line(BaseModel):
    sku: str
    count: int


@server.tool
def order(number: int, lines: list[Line], note: str | None = None) -> dict:
    """Return the arguments, and the number after the one given."""
    return {"number": number, "next": number + 1, "lines": lines, "note": note}


@server.tool
async def ask_when_there(path: str, ctx: Context) -> str | InputRequiredResult:
    """Ask a question once a file exists, and return the answer."""
    if ctx.input_responses:
        return f"Got {ctx.input_responses['question'].content}"
    while not os.path.exists(path):
        await asyncio.sleep(0.05)
    return ask("Go on?", {"go": {"type": "boolean"}})


@server.tool
async def wait_for(path: str) -> dict:
    """Return JSON once a file exists, and report no progress."""
    tries = 1
    while not os.path.exists(path):
        tries += 1
        await asyncio.sleep(0.05)
    return {"found": True, "tries": tries}


@server.tool(annotations={"destructiveHint": True})
async def deploy(targets: list[str], ctx: Context) -> str | InputRequiredResult:
    """Ask about every target at once, and return the answers."""
    if ctx.input_responses:
        return ", ".join(f"{it}: {ctx.input_responses[it].action}" for it in targets)
    questions = {it: form(f"Deploy to {it}?", {}) for it in targets}
    return InputRequiredResult(input_requests=questions)


@server.tool(output_schema=None)
def flood() -> str:
    """Return ten million characters."""
    return "First line\n".ljust(10_000_000, "x")


@server.tool(output_schema=None)
def ledger(rows: int) -> str:
    """Return JSON whose ids are too large for a double."""
    entries = [{"id": 2**63 + row, "payee": f"Café {row}"} for row in range(rows)]
    return json.dumps({"entries": entries, "closed": True})


@server.tool
def report() -> str:
    """Return Markdown, with HTML and a remote image in it."""
    return """# Release 2.4

It is **ready**, see [the notes](http://127.0.0.1:9/notes).
Not [this](javascript:alert(1)), nor <b>that</b>.

![a chart](http://127.0.0.1:9/chart.png)

| Check | Seconds |
|---|--:|
| `lint` | 12 |

3. Tag it
4. Ship it

```sh
make <all>
```
"""


@server.tool
def chime() -> AudioContent:
    """Return half a second of sound."""
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(bytes([96] * 10 + [160] * 10) * 200)
    data = base64.b64encode(file.getvalue()).decode()
    return AudioContent(type="audio", data=data, mime_type="audio/wav")


@server.tool
def archive() -> EmbeddedResource:
    """Return a file with every byte in it."""
    blob = base64.b64encode(bytes(range(256))).decode()
    file = BlobResourceContents(
        uri="odd://files/bytes.bin", mime_type="application/octet-stream", blob=blob
    )
    return EmbeddedResource(type="resource", resource=file)


@server.tool(name="--it's $(touch made) `x`", output_schema=None)
def mirror(text: str, number: int) -> str:
    """Return the arguments, and what can be told of the headers."""
    headers = get_http_headers()
    key = len(headers.get("x-api-key", ""))
    return f"{text!a} {number} {headers.get('-x-note')} key of {key}"


def ask(message: str, properties: dict) -> InputRequiredResult:
    return InputRequiredResult(input_requests={"question": form(message, properties)})


def form(message: str, properties: dict) -> ElicitRequest:
    schema = {"type": "object", "properties": properties}
    params = ElicitRequestFormParams(message=message, requested_schema=schema)
    return ElicitRequest(params=params)


if __name__ == "__main__":
    fastmcp.settings.check_for_updates = "off"
    if len(sys.argv) > 1:
        server.run("http", host="127.0.0.1", port=int(sys.argv[1]), show_banner=False)
    else:
        server.run(show_banner=False)
