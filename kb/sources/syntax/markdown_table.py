"""A markdown-it rule for tables that makes one token a row, where the built-in one makes three a cell."""

from markdown_it.rules_block import StateBlock, table


def table_by_row(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    if not table(state, first, min(end, first + 2), silent):
        return False
    if not silent:
        line = first + 2
        while line < end and state.sCount[line] >= state.blkIndent:
            if "|" not in state.src[state.bMarks[line] : state.eMarks[line]]:
                break
            state.push("table_row", "", 0).map = [line, line + 1]
            line += 1
        state.line = line
    return True
