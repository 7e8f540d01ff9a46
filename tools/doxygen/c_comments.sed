# Turns the plain comments of a C header into those that Doxygen reads.
/NOLINT/b
# One that starts in the first line describes the file.
1s|^/\* |/** @file\n * |
# One on a line of its own describes what follows, and any other what stands before it.
s|^( *)/\* |\1/** |
s|/\* |/**< |
