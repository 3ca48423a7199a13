//! The languages that have operators, told apart by file name.

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Language {
    JavaScript,
    TypeScript,
}

impl Language {
    /// By extension, in any letter case. Declaration files hold no code, so they have none.
    pub fn of(path: &str) -> Option<Language> {
        let path = path.to_ascii_lowercase();
        match path.rsplit_once('.')? {
            (_, "js" | "jsx" | "mjs" | "cjs") => Some(Self::JavaScript),
            (stem, "ts" | "mts" | "cts") if stem.ends_with(".d") => None,
            (_, "ts" | "tsx" | "mts" | "cts") => Some(Self::TypeScript),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::JavaScript => "javascript",
            Self::TypeScript => "typescript",
        }
    }
}
