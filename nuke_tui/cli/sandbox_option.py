"""The option of the commands that run a repository's code."""

import click

no_sandbox_option = click.option(
    "--no-sandbox", is_flag=True, help="Run the gates, and the tests that a model wrote, with your own rights."
)
