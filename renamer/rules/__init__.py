"""Rules: loading them, which spellings they seek, and what each becomes."""
