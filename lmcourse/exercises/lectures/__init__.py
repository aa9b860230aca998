"""One module a lecture, with its `QUIZ` and its `EXERCISES`.

An exercise is a function that has the name of the learner's answer and declares the checks on it.
"""
