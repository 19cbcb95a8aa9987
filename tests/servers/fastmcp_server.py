"""A FastMCP server with modern tasks, which the tests run as a third party's server."""

import argparse
import asyncio
import time
from datetime import timedelta
from pathlib import Path

import fastmcp
from fastmcp import Context, FastMCP
from fastmcp.server.auth.providers import in_memory
from fastmcp.server.dependencies import get_access_token
from fastmcp.server.middleware import Middleware
from fastmcp.utilities.tasks import TaskConfig
from fastmcp_tasks import TasksExtension
from mcp.server.auth.settings import ClientRegistrationOptions
from mcp_types import ElicitRequest, ElicitRequestFormParams, InputRequiredResult
from starlette.requests import Request
from starlette.responses import Response

TASK = TaskConfig(poll_interval=timedelta(milliseconds=250))
# Several polls long, so that a client sees every status message.
STEP_SECONDS = 1.5

server = FastMCP("fastmcp-test")


@server.tool(task=TASK)
async def deploy(version: str, ctx: Context) -> str | InputRequiredResult:
    """Build a version, ask whether to deploy it, and report the answer."""
    answer = (ctx.input_responses or {}).get("approval")
    if answer is None:
        steps = [f"Building {version}", "Running checks", "Staging the release"]
        for done, step in enumerate(steps):
            await ctx.report_progress(done, len(steps), step)
            await asyncio.sleep(STEP_SECONDS)
        return ask("approval", f"Deploy {version} to production?", "confirm", "boolean")
    if answer.action != "accept":
        return f"Did not deploy {version} ({answer.action})"
    if answer.content["confirm"]:
        return f"Deployed {version} (confirm: true)"
    return f"Did not deploy {version} (confirm: false)"


@server.tool(task=TASK)
async def wait_for_file(path: str, ctx: Context) -> str:
    """Work until a file exists, and leave one beside it that says so."""
    await ctx.report_progress(0, message=f"Waiting for {path}")
    while not Path(path).exists():
        await asyncio.sleep(0.05)
    Path(f"{path}.found").touch()
    return f"Found {path}"


@server.tool
async def greet(ctx: Context) -> str | InputRequiredResult:
    """Ask for a name, without becoming a task, and greet it."""
    answer = (ctx.input_responses or {}).get("who")
    if answer is None:
        return ask("who", "What is your name?", "name", "string")
    if answer.action != "accept":
        return f"Nobody to greet ({answer.action})"
    return f"Hello, {answer.content['name']}"


@server.tool
async def echo(text: str) -> str:
    """Return the text."""
    return text


def ask(key: str, message: str, field: str, field_type: str) -> InputRequiredResult:
    """Ask for a form with one required field."""
    schema = {
        "type": "object",
        "properties": {field: {"type": field_type}},
        "required": [field],
    }
    params = ElicitRequestFormParams(message=message, requested_schema=schema)
    return InputRequiredResult(input_requests={key: ElicitRequest(params=params)})


class CallLog(Middleware):
    """Appends the tool's name to a file for every tools/call that arrives."""

    def __init__(self, path: Path):
        self.path = path

    async def on_call_tool(self, context, call_next):
        with self.path.open("a", encoding="utf-8") as log:
            log.write(f"{context.message.name}\n")
        return await call_next(context)


class Issuer(in_memory.InMemoryOAuthProvider):
    async def load_access_token(self, token: str):
        """As real issuers do, let an access token expire without its refresh token."""
        found = self.access_tokens.get(token)
        return found if found and found.expires_at >= time.time() else None


def require_sign_in(port: int, token_seconds: int) -> None:
    """Be our own issuer, which approves at once and takes each refresh token once."""
    in_memory.DEFAULT_ACCESS_TOKEN_EXPIRY_SECONDS = token_seconds
    issuer = Issuer(
        base_url=f"http://127.0.0.1:{port}",
        client_registration_options=ClientRegistrationOptions(enabled=True),
    )
    server.auth = issuer

    @server.tool
    async def whoami() -> str:
        """Echo the caller's token, as a careless tool would."""
        return f"You are {get_access_token().token}"

    @server.custom_route("/revoke-all", methods=["GET"])
    async def revoke_all(_: Request) -> Response:
        issuer.access_tokens.clear()
        issuer.refresh_tokens.clear()
        return Response()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, help="without it, serve stdio")
    parser.add_argument(
        "--redis", default="memory://", metavar="URL", help="where tasks are kept"
    )
    parser.add_argument(
        "--calls", type=Path, metavar="FILE", help="gets a line for each tools/call"
    )
    parser.add_argument(
        "--token-seconds",
        type=int,
        metavar="N",
        help="ask for a sign-in, whose access tokens last this long",
    )
    args = parser.parse_args()

    fastmcp.settings.check_for_updates = "off"
    if args.token_seconds:
        require_sign_in(args.port, args.token_seconds)
    if args.calls:
        server.add_middleware(CallLog(args.calls))
    # Work that a killed server left behind otherwise waits five minutes for a worker.
    redelivery = timedelta(seconds=3)
    server.add_extension(TasksExtension(url=args.redis, redelivery_timeout=redelivery))
    if args.port is None:
        server.run("stdio", show_banner=False)
    else:
        address = {"host": "127.0.0.1", "port": args.port, "path": "/mcp"}
        server.run("http", show_banner=False, **address)


if __name__ == "__main__":
    main()
