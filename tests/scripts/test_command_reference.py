import click

from indexer.cli import main
from scripts.command_reference import PAGE, reference


def test_the_page_is_current():
    assert PAGE.read_text(encoding="utf-8") == reference(), "run: python scripts/command_reference.py"


def test_every_command_and_option_has_help():
    def undocumented(context, group):
        for name in group.list_commands(context):
            command = group.get_command(context, name)
            options = (each for each in command.params if isinstance(each, click.Option))
            yield from (f"{name} {each.name}" for each in (command, *options) if not each.help)
            if isinstance(command, click.Group):
                yield from undocumented(context, command)

    assert list(undocumented(click.Context(main), main)) == []
