"""``python -m stillwood`` is the ``stillwood`` command."""

from _stillwood_launcher import main

if __name__ == "__main__":
    main()
