# Marks the C headers' comments for Doxygen: the file's own, one after a field, and one before a
# declaration.
1s|^/\* |/** @file\n * |
s|([^ ] +)/\* |\1/**< |
s|^( *)/\* |\1/** |
