"""The expression language of transfer plans and calculated attributes."""

from datapool.scripts.fields import field_names, field_of, is_restricted
from datapool.scripts.functions import FUNCTIONS
from datapool.scripts.names import identifier_of
from datapool.scripts.script import Script, compile_script
from datapool.scripts.values import ScriptError, Value, as_text
from datapool.scripts.world import World

__all__ = [
    "FUNCTIONS",
    "Script",
    "ScriptError",
    "Value",
    "World",
    "as_text",
    "compile_script",
    "field_names",
    "field_of",
    "identifier_of",
    "is_restricted",
]
