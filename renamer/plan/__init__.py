"""Each occurrence's verdict, and the conflicts and layout that follow from it."""
