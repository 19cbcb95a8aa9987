"""A FastMCP server on stdio that gives back, as JSON, whatever its forms send it."""

import json

import fastmcp
from fastmcp import Context, FastMCP
from fastmcp.tools import Tool, ToolResult
from mcp_types import ElicitRequest, ElicitRequestFormParams, InputRequiredResult

TEXT = {"type": "string"}
NULLABLE = {"anyOf": [TEXT, {"type": "null"}], "default": None}
LINE = {
    "type": "object",
    "properties": {"sku": TEXT, "count": {"type": "integer"}},
    "required": ["sku"],
}

# A question's form is flat, so these shapes come only as a tool's arguments.
ARGUMENTS = {
    "nullable": {"properties": {"note": NULLABLE, "other": NULLABLE}},
    "references": {
        "properties": {
            "from": {"type": "integer"},
            "to": {"$ref": "#/properties/from"},
            "tree": {"$ref": "#/$defs/node"},
        },
        "$defs": {
            "node": {
                "type": "object",
                "properties": {"label": TEXT, "child": {"$ref": "#/$defs/node"}},
            }
        },
    },
    "nested": {
        "properties": {
            "order": {
                "type": "object",
                "properties": {"lines": {"type": "array", "items": LINE}},
            }
        },
        "required": ["order"],
    },
    "optional": {
        "properties": {
            "limit": {"type": "number"},
            "tags": {"type": "array", "items": TEXT},
            "labels": {"type": "array", "items": TEXT},
        }
    },
    "blanks": {
        "properties": {
            "name": TEXT,
            "unset": NULLABLE,
            "empty": TEXT,
            "none": NULLABLE,
        },
        "required": ["name"],
    },
}

server = FastMCP("forms", dereference_schemas=False)


class GiveBack(Tool):
    async def run(self, arguments: dict) -> ToolResult:
        return ToolResult(content=f"Got {json.dumps(arguments)}")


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
    for name, schema in ARGUMENTS.items():
        server.add_tool(GiveBack(name=name, parameters={"type": "object", **schema}))
    server.run(show_banner=False)
