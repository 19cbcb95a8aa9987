"""A FastMCP server on stdio that gives back, as JSON, whatever its forms send it."""

import json

import fastmcp
from fastmcp import Context, FastMCP
from mcp_types import ElicitRequest, ElicitRequestFormParams, InputRequiredResult

server = FastMCP("forms")


@server.tool(output_schema=None)
async def ask(schema: str, ctx: Context) -> str | InputRequiredResult:
    """Ask for a form with this schema."""
    if ctx.input_responses:
        return f"Got {json.dumps(ctx.input_responses['form'].content)}"
    params = ElicitRequestFormParams(
        message="Fill this in",
        requested_schema={"type": "object", **json.loads(schema)},
    )
    return InputRequiredResult(input_requests={"form": ElicitRequest(params=params)})


if __name__ == "__main__":
    fastmcp.settings.check_for_updates = "off"
    server.run(show_banner=False)
