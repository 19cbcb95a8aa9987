"""A server as someone is writing it. Tests copy it, and edit the copy."""

import asyncio
import os
import sys
from pathlib import Path

from fastmcp import Context, FastMCP

server = FastMCP("mine", instructions="Greet before anything else.")


@server.tool
async def greet(name: str, wait_for: str = "") -> str:
    """Greets someone."""
    while wait_for and not await asyncio.to_thread(Path(wait_for).exists):
        await asyncio.sleep(0.05)
    return f"Dear {name},\nhello\nfrom the server"


@server.tool
def pid() -> int:
    return os.getpid()


@server.tool
def divide(by: int) -> float:
    return 1 / by


@server.tool(annotations={"destructiveHint": True})
def wipe() -> str:
    return "Wiped"


@server.tool
async def confirm(ctx: Context) -> str:
    answer = await ctx.elicit("Really?", response_type=str)
    return answer.action


@server.tool
async def build(ctx: Context, steps: int) -> str:
    for step in range(steps):
        print(f"\x1b[32mbuilt\x1b[0m part {step}", file=sys.stderr, flush=True)
    await ctx.info("Build done", extra={"steps": steps})
    return "Built"


server.run(show_banner=False)
