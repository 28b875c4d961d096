from typing import Any

import click

from datapool.cli.common import the_pool


@click.group()
def supplier() -> None:
    """Manage suppliers."""


@supplier.command("add")
@click.argument("code")
@click.option("--name", required=True)
@click.option("--gln", "glns", multiple=True, help="A GLN that its files may name. Repeat for more.")
@click.option("--contact", "contacts", multiple=True, help="Gets the reports of uploads that no person made.")
def add_supplier(**options: Any) -> None:
    """Add a supplier."""
    from datapool.accounts import actors, companies

    added = companies.add_supplier(the_pool(), actors.COMMAND_LINE, **options)
    click.echo(f"Added supplier {added.code}.")


@supplier.command("set")
@click.argument("code")
@click.option("--name")
@click.option("--gln", "glns", multiple=True, help="Replaces its GLNs.")
@click.option("--contact", "contacts", multiple=True, help="Replaces its contacts.")
@click.option(
    "--two-people/--one-person", default=None, help="Whether different people must set the two ticks."
)
@click.option(
    "--supersede/--no-supersede",
    default=None,
    help="Whether a complete provision rejects unapproved earlier ones.",
)
def set_supplier(code: str, **options: Any) -> None:
    """Change a supplier's settings."""
    from datapool.accounts import actors, companies

    given = {name: value for name, value in options.items() if value not in (None, ())}
    companies.change_supplier(the_pool(), actors.COMMAND_LINE, code, **given)
    click.echo(f"Changed supplier {code}.")


@supplier.command("list")
def list_suppliers() -> None:
    """List the suppliers: code, name and GLNs."""
    from datapool.accounts import actors, companies

    for one in companies.list_suppliers(the_pool(), actors.COMMAND_LINE):
        click.echo("\t".join([one.code, one.name, " ".join(gln.gln for gln in one.glns)]))


@click.group()
def user() -> None:
    """Manage people's accounts."""


@user.command("add")
@click.argument("email")
@click.option("--role", required=True, type=click.Choice(["operator", "uploader", "reviewer", "consumer"]))
@click.option("--supplier", metavar="CODE", help="For an uploader or a reviewer.")
@click.option("--consumer", metavar="NAME", help="A consumer's company. A new one is created.")
def add_user(**options: Any) -> None:
    """Add a person, and print their generated password."""
    from datapool.accounts import actors, users

    password = users.add_user(the_pool(), actors.COMMAND_LINE, **options)
    click.echo(f"Added {options['email']}. The password is shown only now:", err=True)
    click.echo(password)


@user.command("reset")
@click.argument("email")
def reset_password(email: str) -> None:
    """Sign a person out everywhere, and print their new password."""
    from datapool.accounts import actors, users

    click.echo(users.reset_password(the_pool(), actors.COMMAND_LINE, email))


@click.group()
def token() -> None:
    """Manage API tokens."""


@token.command("add")
@click.option("--supplier", metavar="CODE", help="Reads that supplier's own data.")
@click.option("--consumer", metavar="NAME", help="Reads what is published. A new consumer is created.")
@click.option("--user", metavar="EMAIL", help="A personal token, with that person's role.")
def add_token(**owner: str | None) -> None:
    """Print a new token."""
    from datapool.accounts import actors, tokens

    click.echo(tokens.add_token(the_pool(), actors.COMMAND_LINE, **owner))


@token.command("revoke")
@click.argument("token")
def revoke_token(token: str) -> None:
    """Revoke a token. Its first 11 characters are enough."""
    from datapool.accounts import actors, tokens

    tokens.revoke_token(the_pool(), actors.COMMAND_LINE, token)
    click.echo("Revoked.")


COMMANDS = [supplier, user, token]
