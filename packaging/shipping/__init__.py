"""The parts of gaitstudio.spec and check_packages.py."""
