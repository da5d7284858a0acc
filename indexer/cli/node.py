"""`catalogist node`: the local OpenSearch node."""

import click

from indexer.cli.common import session
from indexer.cli.output import format_option, print_object
from indexer.engine.folders import find_home
from indexer.engine.node import LocalNode


def _local_node() -> LocalNode:
    return LocalNode(find_home(session().home), session().reporter)


@click.group()
def node() -> None:
    """Start, stop or inspect this home's own OpenSearch node.

    Without --url, any command that needs an engine starts the node by itself.
    """


@node.command()
@format_option()
def start(output_format: str) -> None:
    """Start the node, installing OpenSearch first if need be. It runs until it is stopped."""
    local = _local_node()
    local.start()
    print_object(local.status(), output_format)


@node.command()
def stop() -> None:
    """Stop the node. Its data stays."""
    click.echo("The local node has stopped." if _local_node().stop() else "The local node was not running.")


@node.command()
@format_option()
def status(output_format: str) -> None:
    """Show whether the node runs, its address and process, and where its data is."""
    print_object(_local_node().status(), output_format)
