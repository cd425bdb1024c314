"""What depends on the operating system, or on the costs of the interpreter."""
