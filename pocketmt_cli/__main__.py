"""The `pocketmt` command's entry point."""

from pocketmt.system.environment import set_library_defaults
from pocketmt.system.process import pin_installed_packages


def main() -> None:
    """Prepare the import path and environment, then load and run the command."""
    pin_installed_packages()
    set_library_defaults()
    from pocketmt_cli.app import main as run_command

    run_command()


if __name__ == "__main__":
    main()
