"""An MCP client that the gate knows only through its proxy."""

from __future__ import annotations

from collections.abc import Mapping

from gatekeeper.host import Folders, Host, HostSettings, load_host
from gatekeeper.policy.builtins import Builtins
from gatekeeper.policy.files import Files


class McpClient(Host):
    """It has no tools of its own, but its policies are those that the hooks read too."""

    title = "The MCP proxy"
    variables = load_host().variables

    def tools(self) -> Builtins:
        return load_host().tools()

    def settings(self, env: Mapping[str, str], folders: Folders, files: Files) -> HostSettings:
        """Only what restricts: a server's tools must leave the hooks' settings alone as well."""
        theirs = load_host().settings(env, folders, files)
        return HostSettings(
            theirs.config_folders, theirs.files, needs_managed_policy=theirs.needs_managed_policy
        )


HOST = McpClient()
