# What the library does only on Windows.
