import click

from fogline.engine.custom_rules import RulesSpec, rules_from
from fogline.scripts.common import options
from fogline.scripts.common.rules_file import rules_as_toml


@click.command(epilog="Example: fogline rules classic > mine.toml")
@click.argument("rules", metavar="NAME", callback=options.read_rules)
def command(rules: RulesSpec) -> None:
    """Print a ruleset as a complete rules file, to start from.

    NAME may be a rules file too, which is then checked and printed with every value.
    """
    click.echo(rules_as_toml(rules_from(rules)).encode())
