"""What kind of thing a name is, for the rules' `kind`."""

from renamer.lang.python.bindings import PARAMETERS, Binding, Form
from renamer.lang.python.classes import Classes
from renamer.lang.python.scopes import Scope, ScopeKind
from renamer.lang.python.syntax import above, words
from renamer.model import Kind

_BY_FORM = {Form.CLASS: Kind.CLASS, Form.TYPE: Kind.CLASS, Form.ALIAS: Kind.LABEL}
_BY_FORM |= dict.fromkeys(PARAMETERS, Kind.PARAMETER)
_TYPE_MAKERS = words("TypeVar ParamSpec TypeVarTuple NewType namedtuple NamedTuple TypedDict")
_TYPE_FORMS = words("Union Optional Callable Literal Annotated List Dict Tuple list dict tuple")


def kind_of(name: str, owner: Scope, classes: Classes) -> Kind:
    in_class = owner.kind is ScopeKind.CLASS
    bindings = owner.bindings.get(name, ())
    for binding in bindings:
        if binding.form is Form.FUNCTION:
            return Kind.METHOD if in_class else Kind.FUNCTION
        if binding.form in _BY_FORM:
            return _BY_FORM[binding.form]
    if in_class:
        is_enumerator = bindings and not name.startswith("_") and classes.is_enum(owner)
        return Kind.ENUMERATOR if is_enumerator else Kind.FIELD
    return Kind.CLASS if any(map(_names_a_type, bindings)) else Kind.VARIABLE


def _names_a_type(binding: Binding) -> bool:
    statement, source = above(binding.node), binding.scope.source
    if statement.type != "assignment":
        return False
    if annotation := statement.child_by_field_name("type"):
        return source.last_name(annotation) == "TypeAlias"
    value = statement.children[-1]
    return source.last_name(value) in (_TYPE_MAKERS if value.type == "call" else _TYPE_FORMS)
