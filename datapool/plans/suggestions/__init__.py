"""A first transfer plan for a sample, from its headers and its values. What is in doubt is asked."""

from datapool.plans.suggestions.model import Candidate, Question, Suggested, choose
from datapool.plans.suggestions.planning import suggest

__all__ = ["Candidate", "Question", "Suggested", "choose", "suggest"]
