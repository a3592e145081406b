"""Compiled parsers. Each turns one chunk of input into columns, with a label table that serves that chunk alone."""
