"""An HTTP/1.1 client that puts up with what browsers put up with. docs/architecture.md says why it exists."""
