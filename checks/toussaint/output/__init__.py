"""An experiment's files: its page, figure, data and checks."""
