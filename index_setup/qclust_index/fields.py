"""The engine's types of field, and its patterns for the names of fields and indices."""

TEXT_TYPES = {"text", "match_only_text", "search_as_you_type", "annotated_text", "semantic_text"}
KEYWORD_TYPES = {"keyword", "wildcard"}
STRING_TYPES = TEXT_TYPES | KEYWORD_TYPES
FLOAT_TYPES = {"double", "float", "half_float", "scaled_float"}  # which the engine guesses for an unmapped embedding
NUMBER_TYPES = FLOAT_TYPES | {"long", "unsigned_long", "integer", "short", "byte"}
VECTOR_TYPES = {"dense_vector", "sparse_vector", "rank_vectors", "rank_features", "knn_vector"}
# The types that can be read back from doc values.
VALUE_TYPES = {"keyword", "constant_keyword", "wildcard", "boolean", "date", "date_nanos", "ip"}
VALUE_TYPES |= NUMBER_TYPES


def matches(pattern: str, name: str) -> bool:
    """Whether a name fits a pattern in which only * is special. Unlike a regular expression, it never backtracks."""
    first, *rest = pattern.split("*")
    if not rest:
        return name == first
    *middle, last = rest
    if not name.startswith(first):
        return False
    position = len(first)
    for part in middle:
        if (position := name.find(part, position)) < 0:
            return False
        position += len(part)
    return name[position:].endswith(last)


def covers(patterns: list[str], path: str) -> bool:
    """Whether a field, or an object that it is in, fits one of the patterns."""
    return any(matches(pattern, path) or matches(f"{pattern}.*", path) for pattern in patterns)
