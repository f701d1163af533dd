from renamer.lang.protocol import Facts, Sought
from renamer.repo.tree import Tree
from renamer.rules.rule import Rules


def link(tree: Tree, rules: Rules, sought: Sought, facts: Facts) -> Facts:
    return facts
