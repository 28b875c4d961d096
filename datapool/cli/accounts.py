from typing import Any, TextIO

import click

from datapool.cli.common import the_pool

# Repeated here, because importing the tables would slow down every command.
ROLES = ("operator", "administrator", "reviewer", "uploader", "consumer")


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
@click.option("--suspend/--resume", default=None, help="Stop or restart its sign-ins, uploads and lane.")
def set_supplier(code: str, suspend: bool | None, **options: Any) -> None:
    """Change a supplier's settings."""
    from datapool.accounts import actors, companies
    from datapool.provisions import suspension

    pool = the_pool()
    given = {name: value for name, value in options.items() if value not in (None, ())}
    companies.change_supplier(pool, actors.COMMAND_LINE, code, **given)
    if suspend is not None:
        (suspension.suspend if suspend else suspension.resume)(pool, actors.COMMAND_LINE, code)
    click.echo(f"Changed supplier {code}.")


@supplier.command("list")
def list_suppliers() -> None:
    """List the suppliers: code, name, GLNs, and whether it is suspended."""
    from datapool.accounts import actors, companies

    for one in companies.list_suppliers(the_pool(), actors.COMMAND_LINE):
        glns = " ".join(gln.gln for gln in one.glns)
        click.echo("\t".join([one.code, one.name, glns, "suspended" if one.suspended_at else "active"]))


@click.group()
def user() -> None:
    """Manage people's accounts."""


@user.command("add")
@click.argument("email")
@click.option("--role", required=True, type=click.Choice(ROLES))
@click.option("--supplier", metavar="CODE", help="For an uploader, a reviewer or an administrator.")
@click.option("--consumer", metavar="NAME", help="A consumer's company. A new one is created.")
@click.option("--invite", is_flag=True, help="E-mail them a link by which they choose a password.")
def add_user(invite: bool, **options: Any) -> None:
    """Add a person, and print their generated password."""
    from datapool.accounts import actors, users

    if invite:
        from datapool.reports import invitations, outbox
        from datapool.service.follow import has_workers

        news = invitations.invite(pool := the_pool(), actors.COMMAND_LINE, **options)
        if has_workers(pool):
            # Their settings count, and this shell's may name no mail server.
            news = (
                f"The running pool sends the invitation to {options['email']}. "
                "If it has no mail server, pass on the link from the operator's mailbox."
            )
        else:
            outbox.send_due(pool)
        click.echo(news)
        return
    password = users.add_user(the_pool(), actors.COMMAND_LINE, **options)
    click.echo(f"Added {options['email']}. The password is shown only now:", err=True)
    click.echo(password)


@user.command("set")
@click.argument("email")
@click.option("--role", required=True, type=click.Choice(ROLES))
def set_user(**options: Any) -> None:
    """Give one of a supplier's people another role."""
    from datapool.accounts import actors, people

    people.change_role(the_pool(), actors.COMMAND_LINE, **options)
    click.echo(f"Changed {options['email']}.")


@user.command("remove")
@click.argument("email")
def remove_user(email: str) -> None:
    """Remove a person, which ends their sessions and personal tokens."""
    from datapool.accounts import actors, people

    people.remove_user(the_pool(), actors.COMMAND_LINE, email)
    click.echo(f"Removed {email}.")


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
@click.option("--supplier", metavar="CODE", help="Uploads and reads that supplier's own data.")
@click.option("--consumer", metavar="NAME", help="Reads what is published. A new consumer is created.")
@click.option("--user", metavar="EMAIL", help="A personal token, with that person's role.")
@click.option("--note", default="", help="What it is for.")
def add_token(**options: Any) -> None:
    """Print a new token."""
    from datapool.accounts import actors, tokens

    click.echo(tokens.add_token(the_pool(), actors.COMMAND_LINE, **options))


@token.command("revoke")
@click.argument("token")
def revoke_token(token: str) -> None:
    """Revoke a token. Its first 11 characters are enough."""
    from datapool.accounts import actors, tokens

    tokens.revoke_token(the_pool(), actors.COMMAND_LINE, token)
    click.echo("Revoked.")


@click.group()
def key() -> None:
    """Manage suppliers' SSH keys for SFTP."""


@key.command("add")
@click.argument("file", type=click.File(encoding="utf-8-sig", errors="replace"))
@click.option("--supplier", metavar="CODE", required=True)
def add_key(file: TextIO, supplier: str) -> None:
    """Add the public key in a .pub file, and print its fingerprint."""
    from datapool.accounts import actors, ssh_keys

    click.echo(ssh_keys.add_ssh_key(the_pool(), actors.COMMAND_LINE, supplier, file.read(65_536)).fingerprint)


@key.command("list")
@click.option("--supplier", metavar="CODE", required=True)
def list_keys(supplier: str) -> None:
    """List a supplier's keys: fingerprint, kind and comment."""
    from datapool.accounts import actors, ssh_keys

    for one in ssh_keys.list_ssh_keys(the_pool(), actors.COMMAND_LINE, supplier):
        click.echo("\t".join([one.fingerprint, one.kind, one.note]))


@key.command("remove")
@click.argument("fingerprint")
@click.option("--supplier", metavar="CODE", required=True)
def remove_key(fingerprint: str, supplier: str) -> None:
    """Remove a key."""
    from datapool.accounts import actors, ssh_keys

    ssh_keys.remove_ssh_key(the_pool(), actors.COMMAND_LINE, supplier, fingerprint)
    click.echo("Removed.")


COMMANDS = [supplier, user, token, key]
