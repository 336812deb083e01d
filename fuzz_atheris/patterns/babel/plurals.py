"""Plural rules, and the code that they are compiled to."""

from decimal import Decimal
from functools import partial
from typing import Any

from babel import plural
from babel.messages.plurals import get_plural

from fuzz_atheris.support.babel import rules
from fuzz_atheris.support.babel.calls import Call
from fuzz_atheris.support.cldr import locales, plurals
from fuzz_common import Case
from fuzzloom.values import text


def check_operands(case: Case, given: Any, value: Decimal) -> bool:
    got = Call(plural.extract_operands, given).follows(partial(rules.operands, value), type(given).__name__)
    return case.check(got.ok, "plural operands are CLDR's", **got.facts)


def plural_in_locale(case: Case) -> None:
    """A locale's cardinal and ordinal rules, and its Plural-Forms, agree with our reading of CLDR's rules."""
    code, ordinal = locales.locale_code(case), case.boolean()
    model, locale = plurals.rules_of(code, ordinal), locales.load(code)
    number = plurals.number_near_rules(case, model)
    check_operands(case, *rules.respelt(case, number))
    if check_operands(case, number, number):
        rule = locale.ordinal_form if ordinal else locale.plural_form
        right = rule(number) in rules.categories(model, number)
        case.check(right, "a category is the rule's", "locale", number=number, locale=code)
    (forms, expression), counts = get_plural(code), (abs(int(number)), case.integer(0, 120))
    one, other = map(rules.compile_c(expression), counts)
    alike = plurals.category(counts[0], code) == plurals.category(counts[1], code)
    right = max(one, other) < forms and ((one == other) == alike or not rules.follows_cldr(locale))
    answer = forms, expression
    cause = None if right else rules.blame_table(locale, answer)
    case.check(right, "Plural-Forms follow CLDR", cause, locale=code, counts=counts, actual=answer)
    used = rules.forms_used(expression)
    case.check(used == set(range(forms)), "each plural form is used", expression, locale=code, actual=answer)


def plural_rule(case: Case) -> None:
    """A rule means the same in Python, printed and read again, as a gettext expression, and in JavaScript."""
    model = rules.rules(case)
    source = {tag: rules.spell(case, condition) for tag, condition in model.items()}
    rule, number = plural.PluralRule(source), plurals.number_near_rules(case, model)
    if check_operands(case, number, number):
        right = rule(number) in rules.categories(model, number)
        case.check(right, "a category is the rule's", "Python", rule=source, number=number)
    printed = {tag: plurals.parse_condition(each) for tag, each in rule.rules.items()}
    case.check(printed == model, "a rule prints as itself", expected=source, actual=rule.rules)
    language, whole = case.choice(("gettext", "javascript")), int(number) * case.choice((1, -1))
    code = getattr(plural, f"to_{language}")(rule)
    free = rules.free_variables(code)
    cause = "c or e" if free and free == rules.exponents(model) else language
    case.check(not free, "a compiled rule uses only n", cause, code=code)
    right = rules.run(language, code, rule.tags, whole) in rules.categories(model, whole)
    case.check(right, "a category is the rule's", language, code=code, number=whole)


def plural_text(case: Case) -> None:
    """Any words are a rule or a RuleError, and a rule prints as one that means the same."""
    words = rules.spell(case, rules.condition(case)).split()
    words[case.integer(0, len(words) - 1)] = case.choice((*words, "", "not", "..", ",", text.text(case, 3)))
    with case.allow(plural.RuleError):
        rule = plural.PluralRule({"one": " ".join(words)})
    same = plural.PluralRule(rule.rules).abstract == rule.abstract
    case.check(same, "a rule prints as itself", "any words", expected=" ".join(words), actual=rule.rules)
