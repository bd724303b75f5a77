"""Each language's own tools, asked what imports a file and what uses a symbol.

Nothing here reads neuralmind's output, and a project's code is analysed, never run.
"""
