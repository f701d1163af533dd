"""The standard libraries: their names, and how types flow through their containers and pointers."""

from collections.abc import Callable

from renamer.lang.cpp.values import BUILTIN, SOMETHING_OUTSIDE, Nature, Type, outside
from renamer.lang.cpp.words import word_set
from renamer.lang.cuda import names as cuda

MEMBERS = cuda.MEMBERS | word_set(
    """
    a address allocate allocator_type any append arrive assign at b back bad base before_begin beg begin
    binary bucket bucket_count bucket_size c c_str capacity category cbegin cend char_type clear close code
    compare compare_exchange_strong compare_exchange_weak const_iterator const_pointer const_reference
    const_reverse_iterator construct container_type contains copy count crbegin crend cur data day
    deallocate den destroy detach difference_type digits digits10 discard done duration ec element_type
    emplace emplace_after emplace_back emplace_front emplace_hint empty end ends_with eof epsilon
    equal_range erase erase_after error exceptions exchange expired extension extent extract fail fetch_add
    fetch_and fetch_or fetch_sub fetch_xor file_name filename fill find find_first_not_of find_first_of
    find_last_not_of find_last_of first first_type flags flip flush format front function_name gcount get
    get_allocator get_deleter get_future get_id getline good has_value hash_code hasher id ignore imag imbue
    in index infinity insert insert_after insert_or_assign is_absolute is_open is_signed iterator
    iterator_category join joinable key key_comp key_compare key_type last length line load load_factor lock
    lower_bound lowest mapped mapped_type matched max max_size mean merge message min month mutex name
    native native_handle none notify_all notify_one now npos num open other out owns_lock param parent_path
    path peek period pointer pop pop_back pop_front position precision prefix promise ptr push push_back
    push_front put putback quiet_NaN quot rank rbegin rdbuf rdstate read ready real rebind reference rehash
    release rem remove remove_if remove_prefix remove_suffix rend rep replace reserve reset resize
    result_type resume reverse reverse_iterator second second_type seed seekg seekp set set_exception
    set_value setf setstate share shared_from_this shift shrink_to_fit size size_type sort splice
    starts_with status stddev stem store str string subspan substr suffix sum swap sync target tellg tellp
    test test_and_set tie time_point time_since_epoch to_string to_ulong top transform try_emplace try_lock
    type unget unique unlock upper_bound use_count valid value value_comp value_or value_type view wait
    wait_for wait_until what width write year zero d_name d_type events fd iov_base iov_len revents rlim_cur
    rlim_max s_addr sa_flags sa_handler sa_mask sin_addr sin_family sin_port st_dev st_ino st_mode st_mtime
    st_size tm_hour tm_mday tm_min tm_mon tm_sec tm_year tv_nsec tv_sec tv_usec
    """
)
# Of the C library and CUDA: a global function of the repository's may only be an overload of these.
_BY_ARGUMENT_COUNT = (
    word_set("abort clock rand random sync"),
    word_set(
        """
        abs acos asin atan atof atoi cbrt ceil close cos cosh dup erf exit exp exp2 expm1 fabs fclose fflush
        floor free getenv isalpha isdigit isfinite isinf isnan isspace log log10 log1p log2 malloc pipe
        putchar puts raise remove rint round rsqrt signbit sin sinh sleep sqrt strdup strlen system tan tanh
        time tolower toupper trunc unlink wait
        """
    ),
    word_set(
        """
        access atan2 calloc copysign div fmax fmin fmod fopen fputs hypot index kill link listen max min mkdir
        open pow realloc remainder rename signal stat strchr strcmp strcpy
        """
    ),
    word_set("bind connect fma memcmp memcpy memmove memset open poll read socket strncmp strncpy write"),
    word_set("fread fwrite qsort recv send"),
    word_set("select"),
)
_VARIADIC = word_set("fprintf printf snprintf sprintf")
FUNCTIONS = _VARIADIC.union(*_BY_ARGUMENT_COUNT)
# Those that take only numbers, and whose names programs also give to what takes text.
NUMERIC = word_set("close exit log raise")
# The C library calls a program's own definitions of these.
ALLOCATORS = word_set("aligned_alloc calloc free malloc memalign posix_memalign realloc")
OVERLOADED = FUNCTIONS | word_set(
    """
    accumulate advance all_of any_of apply begin clamp copy copy_if copy_n count count_if data distance empty
    end equal erase exchange fill fill_n find find_if for_each format generate get getline hash insert invoke
    lower_bound merge move next norm partition prev print reduce replace reverse rotate search shuffle size
    sort swap tie to_string transform unique upper_bound visit
    """
)
MACROS = word_set(
    """
    BUFSIZ CHAR_BIT DBL_EPSILON DBL_MAX DBL_MIN EDOM EINVAL EOF ERANGE EXIT_FAILURE EXIT_SUCCESS FLT_EPSILON
    FLT_MAX FLT_MIN INFINITY INT_MAX INT_MIN INT32_MAX INT64_MAX LONG_MAX LONG_MIN M_E M_PI NAN NDEBUG NULL
    PATH_MAX RAND_MAX SEEK_CUR SEEK_END SEEK_SET SIZE_MAX UINT_MAX UINT32_MAX UINT64_MAX assert errno
    offsetof stderr stdin stdout va_arg va_copy va_end va_start
    """
)
_STREAM_BUFFER = word_set(
    "imbue overflow pbackfail seekoff seekpos setbuf showmanyc sync uflow underflow xsgetn xsputn"
)
_ERROR_CATEGORY = word_set("default_error_condition equivalent message name")

_SEQUENCES = word_set(
    "array deque device_vector forward_list host_vector initializer_list list multiset priority_queue queue "
    "set span stack unordered_multiset unordered_set valarray vector"
)
_MAPS = word_set("map multimap unordered_map unordered_multimap")
_HOLDERS = word_set(
    "atomic auto_ptr device_ptr expected future iterator optional reference_wrapper shared_future "
    "shared_ptr unique_ptr weak_ptr"
)
_TYPES = word_set("FILE function hash mutex ostream pair string string_view stringstream thread tuple")
_SAME_TYPE_TRAITS = word_set(
    "add_const decay remove_const remove_cv remove_cvref remove_reference type_identity"
)
_ELEMENT_MEMBERS = word_set(
    "at back const_reference element_type emplace_back emplace_front front load reference top value "
    "value_or value_type"
)
_ITERATOR_MEMBERS = word_set(
    "base begin cbegin cend const_iterator const_reverse_iterator crbegin crend emplace_hint end erase find "
    "iterator lower_bound rbegin rend reverse_iterator upper_bound"
)
_CONTAINER_MEMBERS = word_set(
    "at back begin clear const_iterator empty end erase front insert iterator pop_back push_back resize "
    "size size_type value_type"
)
_PASS_FIRST_ARGUMENT = word_set(
    "as_const clamp exchange find find_if find_if_not forward lower_bound max max_element min min_element "
    "move next prev remove remove_if upper_bound"
)
_POINTER_MAKERS = word_set(
    "allocate_shared const_pointer_cast dynamic_pointer_cast make_shared make_unique "
    "reinterpret_pointer_cast static_pointer_cast"
)


def is_standard_name(name: str) -> bool:
    """Whether code may use it, unqualified, though the repository does not declare it."""
    if name.endswith("_t") and name.startswith(("int", "uint", "size", "ssize", "ptrdiff", "off", "time")):
        return True
    return any(
        name in names for names in (_TYPES, _SEQUENCES, _MAPS, _HOLDERS, FUNCTIONS, MACROS)
    ) or cuda.is_api_name(name)


def is_standard(owner: Type) -> bool:
    return owner.name[:1] in (("std",), ("thrust",), ("cuda",)) or (
        len(owner.name) == 1 and is_standard_name(owner.name[0])
    )


def has_member(owner: Type, name: str) -> bool:
    """Whether a class that derives from this standard one surely inherits the name."""
    kind = owner.name[-1] if is_standard(owner) else ""
    if kind in _SEQUENCES or kind in _MAPS or kind == "string":
        return name in _CONTAINER_MEMBERS
    if kind == "enable_shared_from_this":
        return name.endswith("_from_this")
    return (kind, name) in (("pair", "first"), ("pair", "second")) or (name == "what" and bool(kind))


def is_virtual_in(base: Type, name: str) -> bool:
    kind = base.name[-1]
    if kind.endswith("buf"):
        return name in _STREAM_BUFFER
    if kind == "error_category":
        return name in _ERROR_CATEGORY
    is_exception = kind.endswith(("error", "exception", "failure")) or kind.startswith(
        ("bad_", "invalid_", "out_of_")
    )
    return name == "what" if is_exception else name.startswith("do_")


def _kind(owner: Type) -> str:
    """The name of a library's template. Any smart pointer counts as the standard one."""
    if owner.nature is not Nature.OUTSIDE or not owner.arguments or not owner.name or owner.pointers:
        return ""
    name = owner.name[-1]
    return "shared_ptr" if name.endswith(("_ptr", "Ptr", "Pointer")) and name not in _HOLDERS else name


def _iterator(element: Type | None) -> Type:
    return outside("std", "iterator", of=(element,))


def _beyond(owner: Type) -> Type | None:
    """What else a library's type leads to: more of the library, unless it was given a type of ours."""
    return SOMETHING_OUTSIDE if owner.is_wholly_outside else None


def element_of(owner: Type) -> Type | None:
    """What a loop over it, or `*` on it, gives."""
    if owner.pointers:
        return owner.pointer(-1)
    kind = _kind(owner)
    if kind in _MAPS:
        return outside("std", "pair", of=(owner.argument(0), owner.argument(1)))
    if kind in _SEQUENCES or kind in _HOLDERS:
        return owner.argument(0)
    return _beyond(owner)


def subscripted(owner: Type) -> Type | None:
    kind, element = _kind(owner), element_of(owner)
    if kind in _MAPS:
        return owner.argument(1)
    return element.pointer(-1) if element and kind in ("unique_ptr", "shared_ptr") else element


def called(owner: Type) -> Type | None:
    return owner.argument(0) if _kind(owner) == "function" else _beyond(owner)


def member_of(owner: Type, name: str) -> Type | None:
    """The type of a member of a library's type: a field's, a method's result, or the member type itself."""
    kind = _kind(owner)
    if kind == "pair" and name.removesuffix("_type") in ("first", "second"):
        return owner.argument(name.startswith("second"))
    if name == "type" and kind:
        return applied(owner._replace(name=(*owner.name[:-1], kind + "_t")))
    if kind == "enable_shared_from_this":
        return outside("std", "shared_ptr" if name == "shared_from_this" else "weak_ptr", of=owner.arguments)
    if kind not in _MAPS and kind not in _SEQUENCES and kind not in _HOLDERS:
        return _beyond(owner)
    element = element_of(owner)
    if kind in _MAPS and name in ("at", "mapped_type", "key_type"):
        return owner.argument(name != "key_type")
    if name in _ELEMENT_MEMBERS or (name == "get" and kind.endswith(("future", "wrapper"))):
        return element
    if name in _ITERATOR_MEMBERS:
        return _iterator(element)
    if name in ("data", "get", "release", "pointer", "const_pointer"):
        return element and element.pointer()
    if name in ("insert", "emplace", "try_emplace", "insert_or_assign") and kind not in _HOLDERS:
        is_unique = kind.endswith(("map", "set")) and "multi" not in kind
        return outside("std", "pair", of=(_iterator(element), BUILTIN)) if is_unique else _iterator(element)
    if name == "equal_range":
        return outside("std", "pair", of=(_iterator(element),) * 2)
    if name == "lock":
        return outside("std", "shared_ptr", of=(element,))
    return BUILTIN if name in ("size", "empty", "count", "size_type") else _beyond(owner)


def applied(named: Type) -> Type | None:
    """The type that a trait such as `decay_t<T>` stands for; any other type is itself."""
    trait = _kind(named).removesuffix("_t")
    if trait == _kind(named):
        return named
    if trait in _SAME_TYPE_TRAITS:
        return named.argument(0)
    if trait == "enable_if":
        return named.argument(1)
    if trait == "remove_pointer":
        return (first := named.argument(0)) and first.pointer(-1)
    return _beyond(named)


def result_of(
    function: Type, index: int | None, argument: Callable[[int], Type | None], count: int
) -> Type | None:
    """What a library's function returns. `index` is its first template argument, if that is a number."""
    name = function.name[-1] if function.name else ""
    if name in _POINTER_MAKERS:
        return outside("std", "shared_ptr", of=(function.argument(0),))
    if name == "get_if" and index is None:
        return (held := function.argument(0)) and held.pointer()
    is_cast = name.lower().endswith("cast") and "pointer" not in name.lower()
    if (is_cast or name in ("declval", "get")) and function.arguments and index is None:
        return function.argument(0)
    if name in _SEQUENCES or name in _MAPS or name in _HOLDERS or name in _TYPES:
        return (
            function if function.arguments or not count else None if name not in _TYPES else _beyond(function)
        )
    if cuda.is_api_name(name) and not name.startswith("__"):
        return SOMETHING_OUTSIDE
    first = argument(0) if count else None
    if name in _PASS_FIRST_ARGUMENT or name == "__ldg":
        return first and first.pointer(-(name == "__ldg"))
    if name in ("get", "begin", "end", "cbegin", "cend") and first and first.nature is Nature.OUTSIDE:
        return first.argument(index) if index is not None else _iterator(element_of(first))
    given = tuple(argument(at) for at in range(count))
    if name in ("make_pair", "make_tuple", "tie"):
        return outside("std", "pair" if name == "make_pair" else "tuple", of=given)
    return _beyond(function._replace(arguments=(*function.arguments, *given)))


def without_arguments(named: Type) -> Type | None:
    """A variable's type, where a container's arguments may have been deduced from its initialiser."""
    name = named.name[-1] if named.name and not named.arguments else ""
    return (
        None
        if name in _SEQUENCES or name in _MAPS or name in _HOLDERS or name in ("pair", "tuple")
        else named
    )


def c_function_takes(name: str, count: int) -> bool:
    return name in _VARIADIC or any(name in names for names in _BY_ARGUMENT_COUNT[count : count + 1])
