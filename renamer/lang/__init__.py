"""What the text means. Only this package sees a parser."""
