"""The backend for Windows. It has no sandbox, but it holds an honest bot to its limits."""
