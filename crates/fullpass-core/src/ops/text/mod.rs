//! Operators on strings and on lists of tokens.
