"""Errors give their advice in the command's terms, which are not those of a caller in Python."""

import re

_REWORDINGS = {
    r" -a urls=FILE": " urls=Path(FILE)",
    r" -a (\w+)=([a-z]+)\b": r' \1="\2"',
    r" -a (\w+=)": r" \1",
    r" -s ([A-Z_]+)=(?:'(.*?)'|(\w+))": r' settings={"\1": \2\3}',
    r" use -O(?: or mode overwrite)?": ' use the mode "overwrite"',
}


def for_python(sentence: str) -> str:
    """With keywords in place of options.

    >>> for_python("Add -a urls=FILE, -a db=FILE or -s TITLESPIDER_MAX_REMOVED=1.")
    'Add urls=Path(FILE), db=FILE or settings={"TITLESPIDER_MAX_REMOVED": 1}.'
    """
    for option, keyword in _REWORDINGS.items():
        sentence = re.sub(option, keyword, sentence)
    return sentence
