//! The character references that Vue resolves before it reads an expression.

/// Those that stand for a sign of JavaScript's. `&amp;` is last, so that it is resolved only once.
const ENTITIES: [(&str, &str); 6] = [
    ("&lt;", "<"),
    ("&gt;", ">"),
    ("&quot;", "\""),
    ("&#39;", "'"),
    ("&apos;", "'"),
    ("&amp;", "&"),
];

pub fn decode(markup: &str) -> String {
    ENTITIES.iter().fold(markup.to_owned(), |code, (entity, sign)| code.replace(entity, sign))
}

/// The result can stand between quotes of either kind.
pub fn encode(code: &str) -> String {
    ENTITIES.iter().rfold(code.to_owned(), |markup, (entity, sign)| markup.replace(sign, entity))
}
