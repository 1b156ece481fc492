"""The command: its arguments, its checks of the settings, and its log."""
