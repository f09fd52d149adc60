# Marks the comment that opens a C++ header as the file's own.
1,/^#/s|^//|///|
1s|^///|/// @file\n///|
