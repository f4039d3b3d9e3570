"""The program's entry. It imports nothing of dmner's until Ctrl-C can end it quietly."""

import os
import signal


def main() -> None:
    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
        signal.signal(signal.SIGINT, lambda number, _: os._exit(128 + number))
    from dmner_cli.commands import app

    app.main()


if __name__ == "__main__":
    main()
