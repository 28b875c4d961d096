"""Translation in templates: `_("Text with {names}", ...)`, and phrases that are simply printed."""

from functools import partial

from jinja2 import Environment, pass_eval_context
from jinja2.nodes import EvalContext
from markupsafe import Markup

from datapool.phrases import Phrase
from datapool.translations import day, figure, language, translated


def install(environment: Environment) -> None:
    environment.add_extension("jinja2.ext.i18n")
    environment.finalize = _printed
    environment.globals.update(gettext=_gettext, spoken=language.get)
    environment.filters.update(
        translated=translated, number=partial(figure, spec=","), figure=partial(figure, spec="g"), day=day
    )


@pass_eval_context
def _gettext(context: EvalContext, template: str, /, **values: object) -> str:
    """In HTML the template is markup, and its values are escaped."""
    text = Markup(translated(template)) if context.autoescape else translated(template)
    return text.format(**{name: _printed(value) for name, value in values.items()})


def _printed(value: object) -> object:
    return translated(value) if isinstance(value, Phrase) else value
