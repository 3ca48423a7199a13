//! Lists of names, which are written as one string to keep them short.

/// Whether a list of words, parted by white space, holds this one.
pub fn among(list: &str, word: &str) -> bool {
    list.contains(word) && list.split_ascii_whitespace().any(|it| it == word)
}
