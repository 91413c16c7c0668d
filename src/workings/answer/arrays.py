"""Splitting of tables and truncation of matrices that exceed the page."""

from collections.abc import Iterator, Sequence

from workings.answer.metrics import estimate_width
from workings.answer.page import FONT_SCALES, PageLayout
from workings.notation.latex import format_latex
from workings.syntax import EllipsisNode, Matrix, Node, TableNode

ROW_HEIGHT = 1.5


def estimate_height(node: Node) -> float:
    """Return the height in ems of the tallest table or matrix in `node`."""
    return ROW_HEIGHT * max(
        (len(subtree.rows) for subtree in node.walk_tree() if isinstance(subtree, TableNode | Matrix)), default=1
    )


def split_table(table: TableNode, page: PageLayout) -> Iterator[TableNode]:
    """Yield `table`, or subtables that repeat its headers if it does not fit `page` even in a small font."""
    font_scale = FONT_SCALES["scriptsize"]
    header_row_count, header_column_count = min(table.row_rules, default=0), min(table.column_rules, default=0)
    rows, columns = range(len(table.rows)), range(max(map(len, table.rows)))
    row_groups, column_groups = [list(rows)], [list(columns)]
    if estimate_height(table) * font_scale > page.height:
        row_groups = _pack_indices([ROW_HEIGHT] * len(rows), header_row_count, page.height)
    if estimate_width(format_latex(table, page.style)) * font_scale > page.width:
        widths = [
            estimate_width(format_latex(_select_subtable(table, rows, [column]), page.style)) - 0.45
            for column in columns
        ]
        column_groups = _pack_indices(widths, header_column_count, page.width / FONT_SCALES["small"])
    return (
        _select_subtable(table, row_group, column_group) for row_group in row_groups for column_group in column_groups
    )


def truncate_matrices(node: Node, page: PageLayout) -> Node:
    """Return `node` with an ellipsis for the middle of each matrix that does not fit `page` in the smallest font."""
    if not isinstance(node, Matrix):
        has_matrix = any(isinstance(subtree, Matrix) for subtree in node.walk_tree())
        return node.map_children(lambda subtree: truncate_matrices(subtree, page)) if has_matrix else node
    rows = _elide_items(
        node.rows,
        int(page.height / FONT_SCALES["tiny"] / ROW_HEIGHT),
        (EllipsisNode(vertical=True),) * len(node.rows[0]),
    )
    for column_count in range(min(len(rows[0]), int(page.width)), 0, -1):
        matrix = Matrix(tuple(_elide_items(row, column_count, EllipsisNode()) for row in rows))
        if (
            column_count <= 3
            or estimate_width(format_latex(matrix, page.style)) * FONT_SCALES["tiny"] <= page.width - 4
        ):
            break
    return matrix


def _elide_items[T](items: tuple[T, ...], max_count: int, ellipsis: T) -> tuple[T, ...]:
    return items if len(items) <= max_count else (*items[: max_count - 2], ellipsis, items[-1])


def _pack_indices(sizes: list[float], header_count: int, max_size: float) -> list[list[int]]:
    """Group the indices of `sizes` into runs of at most `max_size`. Each run starts with the header indices."""
    runs: list[list[int]] = []
    for index in range(min(header_count, len(sizes) - 1), len(sizes)):
        if not runs or sum(sizes[member] for member in runs[-1]) + sizes[index] > max_size:
            runs.append(list(range(min(header_count, index))))
        runs[-1].append(index)
    return runs


def _select_subtable(table: TableNode, rows: Sequence[int], columns: Sequence[int]) -> TableNode:
    def select_rules(indices: Sequence[int], table_rules: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(count for count, index in enumerate(indices, 1) if index + 1 in table_rules)

    cells = tuple(tuple(table.rows[row][column] for column in columns if column < len(table.rows[row])) for row in rows)
    return TableNode(cells, select_rules(rows, table.row_rules), select_rules(columns, table.column_rules))
