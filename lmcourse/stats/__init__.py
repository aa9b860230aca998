"""The linear model, in code that follows the lectures. Start reading at line.py, then fit.py."""
