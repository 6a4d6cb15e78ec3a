import click

from fogline.engine.custom_rules import rules_from
from fogline.engine.rules_toml import rules_as_toml
from fogline.scripts.common import options


@click.command(epilog="Example: fogline rules classic > mine.toml")
@click.argument("name")
def command(name: str) -> None:
    """Print a ruleset as a complete rules file, to start from.

    NAME may be a rules file too, which is then checked and printed with every value.
    """
    rules, match = options.read_rules(name)
    click.echo(rules_as_toml(rules_from(rules), match).encode())
