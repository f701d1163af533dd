"""The words that the language gives a meaning, and how identifiers are held."""

import re
from functools import cache

from renamer.lang.cuda.names import QUALIFIERS, QUALIFIERS_WITH_ARGUMENTS


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Code is held as Latin-1 text, so that a character's index is its byte's offset in any encoding.
LETTER = r"[0-9A-Za-z_$\x80-\xff]"
WORD = re.compile(rf"[A-Za-z_$\x80-\xff]{LETTER}*+")
LETTERS = frozenset(re.findall(LETTER, bytes(range(256)).decode("latin-1")))

BUILTIN_TYPES = word_set(
    "auto bool char char8_t char16_t char32_t double float int long short signed unsigned void wchar_t "
    "_Bool _Complex __int64 __int128 __auto_type"
)
CLASS_KEYS = word_set("class struct union enum")
SPECIFIERS = QUALIFIERS | word_set(
    "const consteval constexpr constinit explicit extern friend inline mutable register static thread_local "
    "typedef typename virtual volatile _Noreturn _Thread_local __cdecl __const __extension__ __forceinline "
    "__inline __inline__ __restrict __restrict__ __stdcall __thread __volatile__"
)
ATTRIBUTES = QUALIFIERS_WITH_ARGUMENTS | word_set(
    "alignas _Alignas __attribute__ __attribute __declspec _Pragma"
)
TYPE_OF = word_set("decltype typeof __typeof __typeof__")
CASTS = word_set("const_cast dynamic_cast reinterpret_cast static_cast")
# What follows one of these is an expression.
OPERATOR_WORDS = word_set(
    "alignof and and_eq bitand bitor case co_await co_return co_yield compl delete do else goto new not "
    "not_eq or or_eq return sizeof throw typeid xor xor_eq"
)
CONTROL_WORDS = word_set("catch for if switch while")
ACCESS_WORDS = word_set("private protected public")
KEYWORDS = (
    (
        BUILTIN_TYPES
        | CLASS_KEYS
        | SPECIFIERS
        | ATTRIBUTES
        | CASTS
        | OPERATOR_WORDS
        | CONTROL_WORDS
        | ACCESS_WORDS
    )
    | word_set("asm break continue decltype default false namespace noexcept nullptr operator static_assert")
    | word_set("template this true try using __asm __asm__")
)
# Older code uses these as names, so they are read as names, but nothing new may take them.
RESERVED = word_set("concept export requires restrict typeof _Alignof _Atomic _Generic _Static_assert")

_MACRO_LIKE = re.compile(r"_*[A-Z][A-Z0-9_]+|__\w+")


@cache
def looks_like_macro(word: str) -> bool:
    return _MACRO_LIKE.fullmatch(word) is not None


def held(name: str) -> str:
    """A name as code is held."""
    return name if name.isascii() else name.encode("utf-8", "surrogateescape").decode("latin-1")


def shown(word: str) -> str:
    """A word of code as rules and reports spell it."""
    return word if word.isascii() else word.encode("latin-1").decode("utf-8", "surrogateescape")
