"""The live widgets: one module a topic, each drawing on the shared `canvas.Explorer`."""
