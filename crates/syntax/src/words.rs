//! The words that a name is made of.

use heck::ToSnakeCase;

/// In lower case. Splits at changes of case, and at all but letters and digits.
pub fn words(name: &str) -> Vec<String> {
    name.to_snake_case().split_terminator('_').map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_has_the_same_words_however_they_are_joined() {
        for name in ["requireAPIKey", "REQUIRE_API_KEY", "__require.api-key()"] {
            assert_eq!(words(name), ["require", "api", "key"]);
        }
        assert_eq!(words("sha256Sum"), ["sha256", "sum"]);
        assert!(words("_").is_empty());
    }
}
