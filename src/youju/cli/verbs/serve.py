"""youju serve: offers the checks as MCP tools."""

from youju.cli.options import ConfigDir
from youju.cli.serving import AllowAnonymous, Host, Port, serve_mcp, serving_gateway


def serve(
    host: Host = None, port: Port = None, config_dir: ConfigDir = None, allow_anonymous: AllowAnonymous = False
) -> None:
    """Serve MCP: over stdio, or over HTTP with --host or --port."""
    with serving_gateway(config_dir) as gateway:
        from youju.mcp.server import build_server

        serve_mcp(gateway, build_server(gateway), host, port, warm_up=True, allow_anonymous=allow_anonymous)
