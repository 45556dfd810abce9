def count(text):
    """
    >>> count("a b  c")
    3
    """
    return len(text.split())


def longest(text):
    return max(text.split(), key=len)
