"""Files, serialization, parallel maps and plot style, shared by the packages of `checks`."""
