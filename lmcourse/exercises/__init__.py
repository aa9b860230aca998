"""What runs in a learner's notebook: homework questions, lecture exercises and quizzes."""

from lmcourse.exercises.practice import Practice
from lmcourse.exercises.questions import Question, question

__all__ = ["Practice", "Question", "question"]
